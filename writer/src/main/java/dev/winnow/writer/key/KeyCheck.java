package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.KeySet;
import dev.winnow.format.key.Keys;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.key.KeySearch;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.writer.batch.BatchBuffer;
import dev.winnow.writer.spill.Workspace;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The check of one bucket's new keys against each other and the table. Any process can run it. */
public final class KeyCheck implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Runs checks one after another in this thread, each with all its new keys in memory. */
  public static final Engine IN_MEMORY =
      checks -> checks.stream().map(check -> check.run(null)).toList();

  /** Runs checks, wherever it likes. */
  public interface Engine {
    List<Outcome> run(List<KeyCheck> checks);
  }

  /**
   * What all checks of a commit share.
   *
   * @param columns all that the new rows have
   * @param isStatement whether UPDATE or MERGE made the rows, to which no option applies
   */
  record Rules(Storage storage, PrimaryKey key, List<Term.Column> columns, boolean isStatement)
      implements Serializable {}

  private final Rules rules;
  private final List<Source> sources;
  private final List<Source> changed;

  /** If some rows are given as changed since an earlier check, only their keys are checked. */
  KeyCheck(Rules rules, List<Source> sources, List<Source> changed) {
    this.rules = rules;
    this.sources = sources;
    this.changed = changed;
  }

  /**
   * Runs the check, or throws {@link DuplicateKeyException}.
   *
   * @param workspace absent if all new keys may be in memory
   */
  public Outcome run(@Nullable Workspace workspace) {
    Outcome outcome = new Outcome();
    KeyCheck narrowed = changed.isEmpty() ? this : narrowed(outcome.revisited());
    new KeyJoin(narrowed, outcome, workspace).run();
    return outcome;
  }

  private KeyCheck narrowed(Positions revisited) {
    RowFetcher fetcher = new RowFetcher(storage(), key().columns());
    BatchBuffer buffer = new BatchBuffer();
    for (Source source : changed) {
      fetcher.fetch(
          source.file().stored(),
          source.rows(storage()),
          (positions, columns) -> buffer.add(new StructVector(positions.length, null, columns), 0));
    }
    KeySet keys = new KeySet(new Keys(buffer.drain().fields()));
    KeySearch search = new KeySearch(storage(), key(), keys.keys());
    List<Source> narrowed = new ArrayList<>();
    for (Source source : sources) {
      if (!source.role().isNew()) {
        narrowed.add(source);
        continue;
      }
      fetcher.fetch(
          source.file().stored(),
          search.candidates(source.file()),
          (positions, columns) -> {
            Keys found = new Keys(columns);
            IntStream.range(0, positions.length)
                .filter(row -> keys.find(found, row) >= 0)
                .forEach(row -> revisited.add(source.location(), positions[row]));
          });
      narrowed.add(source.only(revisited.of(source.location())));
    }
    return new KeyCheck(rules, narrowed, List.of());
  }

  /** About how many rows could be read in the time that the check takes. */
  public long cost() {
    long keys = held().mapToLong(Source::rowCount).sum();
    return sources.stream()
        .mapToLong(
            source ->
                source.file().sidecars().isEmpty()
                    ? source.rowCount()
                    : Math.min(source.rowCount(), keys * KeySearch.ROWS_A_PROBE))
        .sum();
  }

  /** The most files that the check opens. */
  public int fileCount() {
    return sources.size() + changed.size();
  }

  private Stream<Source> held() {
    return changed.isEmpty()
        ? sources.stream().filter(source -> source.role().isNew())
        : changed.stream();
  }

  Storage storage() {
    return rules.storage();
  }

  PrimaryKey key() {
    return rules.key();
  }

  List<Term.Column> columns() {
    return rules.columns();
  }

  boolean isStatement() {
    return rules.isStatement();
  }

  List<Source> sources() {
    return sources;
  }
}
