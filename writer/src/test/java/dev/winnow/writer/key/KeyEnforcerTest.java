package dev.winnow.writer.key;

import static dev.winnow.format.key.OnConflict.ERROR;
import static dev.winnow.format.key.OnConflict.IGNORE;
import static dev.winnow.format.key.OnConflict.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.key.KeyLookup;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowCounts;
import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.key.KeyedTable.Change;
import dev.winnow.writer.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyEnforcerTest {
  @TempDir Path folder;

  private static List<Change> rows(int from, int to, long sequence) {
    return IntStream.range(from, to).mapToObj(id -> Change.row(id, sequence)).toList();
  }

  private static List<Change> deletes(int from, int to, long sequence) {
    return IntStream.range(from, to).mapToObj(id -> new Change(id, sequence, 0, true)).toList();
  }

  /** Runs the tasks at once, and returns what they return. */
  private static <T> List<T> race(List<Callable<T>> tasks) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(tasks)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void racingFeedsAllSucceedBesideRewrites() throws Exception {
    KeyedTable table = new KeyedTable(folder, "1", true, 2);
    KeyModel model = new KeyModel(true);
    List<Callable<Object>> tasks = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      Random random = new Random(writer);
      List<List<Change>> batches = new ArrayList<>();
      for (int batch = 0; batch < 8; batch++) {
        long sequence = batch * 4L + writer;
        batches.add(
            random
                .longs(0, 500)
                .distinct()
                .limit(100)
                .mapToObj(id -> new Change(id, sequence, random.nextInt(2), random.nextInt(5) == 0))
                .toList());
        model.apply(UPDATE, batches.get(batch));
      }
      tasks.add(Executors.callable(() -> batches.forEach(batch -> table.write(UPDATE, batch))));
    }
    tasks.add(Executors.callable(() -> IntStream.range(0, 8).forEach(round -> table.rewrite())));
    race(tasks);
    assertThat(table.rows()).isEqualTo(model.rows());
  }

  @Test
  void ofRacingInsertsOfOneKeyExactlyOneSucceeds() throws Exception {
    KeyedTable table = new KeyedTable(folder, "1", false, 1);
    CyclicBarrier allChecked = new CyclicBarrier(4);
    Callable<Boolean> insert =
        () -> {
          try {
            table.write(
                ERROR,
                rows(0, 1, 0),
                checks -> {
                  List<Outcome> outcomes = KeyCheck.IN_MEMORY.run(checks);
                  assertThatCode(allChecked::await).doesNotThrowAnyException();
                  return outcomes;
                });
            return true;
          } catch (DuplicateKeyException e) {
            return false;
          }
        };
    assertThat(race(Collections.nCopies(4, insert))).containsOnlyOnce(true);
    assertThat(table.rows()).hasSize(1);
    assertThat(table.filesIn("data")).hasSize(1);
  }

  @Test
  void anOvertakenWriteChecksOnlyTheKeysThatTheOtherTouched() throws IOException {
    KeyedTable table = new KeyedTable(folder, "1", false, 4);
    List<List<Outcome>> rounds = new ArrayList<>();
    table.write(
        UPDATE,
        rows(0, 5000, 2),
        checks -> {
          rounds.add(KeyCheck.IN_MEMORY.run(checks));
          if (rounds.size() == 1) {
            table.write(UPDATE, rows(7, 8, 1));
          }
          return rounds.get(rounds.size() - 1);
        });
    assertThat(rounds).map(List::size).containsExactly(4, 1);
    assertThat(rounds.get(1).get(0).revisited().count()).isEqualTo(1);
    assertThat(table.rows()).isEqualTo(rows(0, 5000, 2));
    assertThat(table.filesIn("data")).hasSize(LiveFiles.of(table.stored().current()).size() + 1);
  }

  @Test
  void anUpsertOpensNoDataFileThatLacksItsKey() throws IOException {
    KeyedTable table = new KeyedTable(folder, "2,1", false, 2);
    for (int batch = 0; batch < 4; batch++) {
      int offset = batch;
      table.write(
          ERROR, IntStream.range(0, 1000).mapToObj(n -> Change.row(4L * n + offset, n)).toList());
    }
    TableVersion loaded = table.stored().current();
    FileEntry holder = new KeyLookup(loaded).find(table.key(2002), List.of()).file();
    for (FileEntry file : LiveFiles.of(loaded)) {
      if (!file.equals(holder)) {
        Files.delete(Path.of(file.data().location()));
      }
    }
    SharedCache.clear();
    table.write(UPDATE, rows(2002, 2003, 0));
    assertThat(LiveFiles.of(loaded)).hasSizeGreaterThan(10);
    assertThat(table.stored().current().snapshot().summary())
        .containsEntry(RowCounts.REPLACED, "1");
  }

  @Test
  void keysThatExceedMemorySpillEvenIfOneHasMostRows() throws IOException {
    KeyedTable table = new KeyedTable(folder, "2", true, 1);
    table.write(UPDATE, rows(0, 10_000, 5));
    List<Change> batch = new ArrayList<>(rows(5000, 20_000, 6));
    IntStream.range(0, 20_000).forEach(sequence -> batch.add(Change.row(1, sequence)));
    List<Path> spills = new ArrayList<>();
    LocalWorkspace disk = new LocalWorkspace(folder, 200_000);
    Workspace counting =
        new Workspace() {
          @Override
          public long reserve(long bytes) {
            return disk.reserve(bytes);
          }

          @Override
          public Path newFile() {
            return disk.newFile();
          }

          @Override
          public OutputStream write(Path file) throws IOException {
            spills.add(file);
            return disk.write(file);
          }

          @Override
          public InputStream read(Path file) throws IOException {
            return disk.read(file);
          }
        };
    table.write(UPDATE, batch, checks -> List.of(checks.get(0).run(counting)));
    assertThat(table.rows())
        .hasSize(20_000)
        .contains(Change.row(1, 19_999), Change.row(4999, 5), Change.row(5000, 6));
    assertThat(spills).hasSizeBetween(2, 64).noneMatch(Files::exists);
  }

  @Test
  void aWriteOfWhichNoRowStaysLeavesNothingBehind() throws IOException {
    KeyedTable table = new KeyedTable(folder, "1", false, 2);
    table.write(ERROR, rows(0, 100, 0));
    TableVersion loaded = table.stored().current();
    List<Path> data = table.filesIn("data");
    List<Path> indexes = table.filesIn("_winnow");
    table.write(IGNORE, rows(0, 100, 1));
    table.write(UPDATE, deletes(200, 300, 1));
    assertThatThrownBy(() -> table.write(ERROR, rows(99, 200, 1)))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(table.stored().current().snapshot()).isEqualTo(loaded.snapshot());
    assertThat(table.filesIn("data")).isEqualTo(data);
    assertThat(table.filesIn("_winnow")).isEqualTo(indexes);
    assertThat(table.filesIn("_tombstones")).isEmpty();
  }

  @Test
  void aSteadyFeedKeepsFewTombstoneFilesAndAllItsKeys() {
    KeyedTable table = new KeyedTable(folder, "1", true, 4);
    for (int batch = 0; batch < 30; batch++) {
      table.write(UPDATE, deletes(300 * batch, 300 * batch + 300, 9));
    }
    assertThat(Tombstones.of(table.stored().current()).files()).hasSizeBetween(1, 4);
    table.write(UPDATE, rows(0, 9001, 8));
    assertThat(table.rows()).isEqualTo(rows(9000, 9001, 8));
  }

  @Test
  void tombstonesCountForTheRetentionAndOutliveTheirSnapshot() {
    KeyedTable table = new KeyedTable(folder, "1", true, 1);
    table.write(UPDATE, Stream.concat(deletes(0, 1, 9).stream(), rows(1, 2, 0).stream()).toList());
    table.rewrite();
    table
        .stored()
        .iceberg()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanExpiredFiles(false)
        .commit();
    TableVersion version = table.stored().current();
    assertThat(version.metadata().snapshots()).hasSize(1);
    Tombstones tombstones = Tombstones.of(version);
    long end = tombstones.files().get(0).deletedAt() + Duration.ofDays(7).toMillis();
    assertThat(tombstones.inForce(version, end - 1)).hasSize(1);
    assertThat(tombstones.inForce(version, end)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"keys-, true", "keys-, false", "list-, true", "list-, false"})
  void aLostTombstoneFailsTheNextWriteButNoRead(String prefix, boolean isMissing)
      throws IOException {
    KeyedTable table = new KeyedTable(folder, "1", true, 1);
    table.write(UPDATE, rows(0, 2, 0));
    table.write(UPDATE, deletes(0, 1, 9));
    Path lost =
        table.filesIn("_tombstones").stream()
            .filter(file -> file.getFileName().toString().startsWith(prefix))
            .findAny()
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(lost);
    bytes[bytes.length - 20] ^= 1;
    Files.delete(lost);
    if (!isMissing) {
      Files.write(lost, bytes);
    }
    SharedCache.clear();
    assertThatThrownBy(() -> table.write(UPDATE, rows(0, 1, 1)))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContaining(lost.toString());
    assertThat(table.rows()).isEqualTo(rows(1, 2, 0));
  }

  @Test
  void keysInAnotherEnginesFileAreFound() throws IOException {
    KeyedTable table = new KeyedTable(folder, "1", false, 4);
    AppendFiles append = table.stored().iceberg().newAppend();
    for (DataFile file : table.files(table.stored().current(), rows(0, 500, 0))) {
      Path foreign =
          Files.move(
              Path.of(file.location()),
              Path.of(file.location()).resolveSibling(UUID.randomUUID() + ".parquet"));
      append.appendFile(
          DataFiles.builder(table.stored().current().metadata().spec())
              .copy(file)
              .withPath(foreign.toString())
              .build());
    }
    append.commit();
    assertThat(new KeyLookup(table.stored().current()).find(table.key(77), List.of())).isNotNull();
    table.write(UPDATE, rows(0, 600, 1));
    assertThat(table.rows()).isEqualTo(rows(0, 600, 1));
  }
}
