package dev.winnow.writer.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileCursor;
import dev.winnow.reader.rows.FileScan;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A remote file that is larger than what a reader holds ahead of itself. */
class ReadAheadTest {
  private static final int ROWS = 600_000;
  private static final Schema SCHEMA =
      new Schema(
          IntStream.rangeClosed(1, 4)
              .mapToObj(id -> Types.NestedField.required(id, "c" + id, Types.LongType.get()))
              .toList());

  @TempDir private static Path folder;
  private static ModelTable table;
  private static long fileSize;

  @BeforeAll
  static void load() {
    table =
        new ModelTable(
            folder,
            new TableDefinition(SCHEMA, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of()),
            true);
    Random random = new Random(1);
    table.append(
        Stream.<Vector>generate(() -> new LongVector(ROWS, null, random.longs(ROWS).toArray()))
            .limit(4)
            .toList());
    fileSize = table.plan(new Query(List.of(), Filter.TRUE)).table().bytes();
    assertThat(fileSize).isGreaterThan(2 * ReadAhead.WINDOW);
  }

  @Test
  void aWholeScanFetchesEachByteOnce() {
    assertThat(shareRead(Long.MIN_VALUE, Long.MAX_VALUE)).isBetween(0.95, 1.05);
  }

  @Test
  void aFilterThatPassesManyRowsFetchesEachByteOnce() {
    assertThat(shareRead(0, Long.MAX_VALUE / 4)).isBetween(0.95, 1.1);
  }

  @Test
  void aFilterThatPassesFewRowsFetchesLittleButItsOwnColumn() {
    assertThat(shareRead(0, Long.MAX_VALUE / 50_000)).isBetween(0.24, 0.33);
  }

  @Test
  void aLimitStopsTheFetching() {
    ScanCounters counters = new ScanCounters();
    Query query = between(0, Long.MAX_VALUE / 4).withLimit(10);
    assertThat(Scans.read(List.of(table.plan(query).wholeSplit()), counters)).hasSize(10);
    assertThat(counters.read().bytes()).isLessThan(fileSize / 10);
  }

  @Test
  void theFilesOfAMergeShareWhatIsFetchedAhead() {
    Split whole = table.plan(new Query(table.columns(), Filter.TRUE)).wholeSplit();
    Split merge =
        new Split(whole.spec(), Collections.nCopies(32, whole.slices().get(0)))
            .merged(List.of(new SortKey(table.columns().get(0), false, true)));
    ScanCounters counters = new ScanCounters();
    try (BatchReader reader = merge.open(counters)) {
      assertThat(reader.next()).isNotNull();
    }
    assertThat(counters.read().bytes()).isLessThan(6 * ReadAhead.WINDOW);
  }

  @Test
  void aFileThatStaysOpenLetsGoOfItsPagesAtTheEndOfACursor() {
    Split whole = table.plan(between(0, Long.MAX_VALUE / 4)).wholeSplit();
    ScanCounters counters = new ScanCounters();
    try (FileScan scan = new FileScan(whole.spec(), whole.slices().get(0), counters)) {
      FileCursor cursor = scan.passing(scan.candidates().rows());
      assertThat(Stream.generate(cursor::next).takeWhile(Objects::nonNull).count()).isPositive();
      // A reader's bytes are counted as it is given up.
      assertThat(counters.read().bytes()).isGreaterThan(ReadAhead.WINDOW);
    }
  }

  private static Query between(long low, long high) {
    return new Query(
        table.columns(),
        new Filter.In(table.columns().get(1), ValueSet.between(Value.of(low), Value.of(high))));
  }

  /**
   * Checks the rows whose second column is in a range, and tells how much of the file they took.
   */
  private static double shareRead(long low, long high) {
    ScanCounters counters = new ScanCounters();
    List<List<Value>> expected =
        table.rows().stream()
            .filter(row -> row.get(1).asLong() >= low && row.get(1).asLong() <= high)
            .toList();
    assertThat(expected).isNotEmpty();
    assertThat(
            Scans.read(List.of(table.plan(between(low, high)).wholeSplit()), counters)
                .equals(expected))
        .isTrue();
    return (double) counters.read().bytes() / fileSize;
  }
}
