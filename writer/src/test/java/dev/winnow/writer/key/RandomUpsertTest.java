package dev.winnow.writer.key;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.key.OnConflict;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.key.KeyLookup;
import dev.winnow.reader.manifest.RowCounts;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.key.KeyedTable.Change;
import dev.winnow.writer.scan.Scans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random writes, overtaken by other random commits and with indexes lost, against a model. */
class RandomUpsertTest {
  private static final int KEYS = 3000;

  @TempDir Path folder;
  private Random random;
  private boolean hasSequence;
  private KeyedTable table;
  private KeyModel model;
  private int step;

  static LongStream seeds() {
    return LongStream.range(0, Integer.getInteger("tables", 4))
        .map(n -> n + Long.getLong("seed", 0));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableHoldsWhatTheModelDoes(long seed) throws IOException {
    random = new Random(KeyHash.of(seed));
    hasSequence = seed % 2 == 0;
    table =
        new KeyedTable(
            folder,
            List.of("1", "2", "2,1").get((int) (seed % 3)),
            hasSequence,
            1 + random.nextInt(3),
            Orientation.values()[(int) ((seed + seed / 3) % 3)]);
    model = new KeyModel(hasSequence);
    for (step = 0; step < 25; step++) {
      change(2);
      if (random.nextInt(6) == 0) {
        loseIndexes();
      }
      assertThat(table.rows()).as("step %d", step).isEqualTo(model.rows());
    }
    KeyLookup lookup = new KeyLookup(table.stored().current());
    for (long id = 0; id < KEYS; id += 7) {
      assertThat(
              sequenceAt(lookup.find(table.key(id), List.of(Term.Column.of(KeyedTable.SCHEMA, 3)))))
          .isEqualTo(model.row(id) == null ? null : model.row(id).sequence());
    }
  }

  private void change(int mostRivals) {
    switch (random.nextInt(10)) {
      case 0 -> table.rewrite();
      case 1 -> {
        long limit = random.nextInt(KEYS / 10);
        Filter filter =
            Filter.in(Term.Column.of(KeyedTable.SCHEMA, 1), ValueSet.below(Value.of(limit)));
        new TableCommit(table.stored(), table.stored().current())
            .deleting(at -> Scans.REMOVALS.matching(at, filter))
            .commit(List.of());
        model.deleteBelow(limit);
      }
      default -> write(random.nextInt(mostRivals + 1));
    }
  }

  /** Each rival commits after one of the write's checks, and so makes it check again. */
  private void write(int rivals) {
    OnConflict rule =
        random.nextInt(3) == 0 ? OnConflict.values()[random.nextInt(3)] : OnConflict.UPDATE;
    List<Change> changes = draw(rule);
    KeyCheck.Engine engine = table.engine(random.nextBoolean() ? 20_000 : 1 << 30);
    AtomicInteger left = new AtomicInteger(rivals);
    AtomicReference<TableVersion> before = new AtomicReference<>();
    try {
      table.write(
          rule,
          changes,
          checks -> {
            List<Outcome> outcomes = engine.run(checks);
            if (left.getAndDecrement() > 0) {
              change(0);
            }
            before.set(table.stored().current());
            return outcomes;
          });
    } catch (DuplicateKeyException e) {
      assertThat(model.refuses(rule, changes)).as("step %d: %s", step, e).isTrue();
      return;
    }
    Snapshot snapshot = table.stored().current().snapshot();
    if (snapshot.equals(before.get().snapshot()) && left.get() >= 0) {
      // A write that changes nothing commits nothing, and so comes before its rival.
      return;
    }
    assertThat(model.refuses(rule, changes)).as("step %d", step).isFalse();
    List<Long> counts = model.apply(rule, changes);
    assertThat(
            Stream.of(RowCounts.INSERTED, RowCounts.REPLACED, RowCounts.DELETED)
                .map(
                    name ->
                        snapshot.equals(before.get().snapshot())
                            ? 0
                            : Long.parseLong(snapshot.summary().get(name))))
        .as("step %d", step)
        .isEqualTo(counts);
  }

  private List<Change> draw(OnConflict rule) {
    int count = List.of(1, 5, 60, 400, 2000).get(random.nextInt(rule == OnConflict.ERROR ? 2 : 5));
    int span = random.nextBoolean() ? KEYS : Math.min(KEYS, 2 * count);
    // Which of two different rows "ignore" keeps is open, so it never gets a tie.
    boolean mayTie = rule != OnConflict.IGNORE && random.nextInt(8) == 0;
    boolean hasDeletes = random.nextBoolean();
    Map<Object, Change> byRank = new HashMap<>();
    List<Change> changes = new ArrayList<>();
    while (changes.size() < count) {
      Change change =
          new Change(
              random.nextInt(span),
              step + random.nextInt(8),
              random.nextInt(2),
              hasDeletes && random.nextInt(4) == 0);
      Change same =
          byRank.putIfAbsent(List.of(change.id(), hasSequence ? change.sequence() : 0), change);
      changes.add(same == null || mayTie ? change : same);
    }
    return changes;
  }

  private void loseIndexes() throws IOException {
    for (Path index : table.filesIn("_winnow")) {
      byte[] bytes = Files.readAllBytes(index);
      if (random.nextBoolean()) {
        Files.delete(index);
      } else {
        // The key index is the last part. In a row sidecar this is the last block.
        bytes[bytes.length - 1 - random.nextInt(40)] ^= (byte) (1 + random.nextInt(255));
        Files.write(index, bytes);
      }
    }
    SharedCache.clear();
  }

  private static Long sequenceAt(KeyLookup.Found found) {
    return found == null ? null : found.columns().get(0).value(found.row()).asLong();
  }
}
