package dev.winnow.writer.compact;

import static dev.winnow.writer.TestTable.ID;
import static dev.winnow.writer.TestTable.TS;
import static dev.winnow.writer.TestTable.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.DraftTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.writer.TestTable;
import dev.winnow.writer.commit.ConcurrentWriteException;
import dev.winnow.writer.commit.Removals;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.verify.FileCheck;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest {
  private static final long TARGET = 40_000;
  private static final Layout BY_TIME =
      new Layout(0, List.of(USER), 2, List.of(new SortColumn(USER, false)), List.of(TS), 1024);
  private static final Removals REMOVALS =
      new Removals(plan -> List.of(plan.wholeSplit().matchingRows()));

  @TempDir Path folder;

  private TestTable table(Layout layout, long target) {
    return new TestTable(
        folder,
        PartitionSpec.unpartitioned(),
        layout,
        Map.of(TableSettings.TARGET_FILE_SIZE, "" + target));
  }

  private static TestTable.Event inTime(int id) {
    return new TestTable.Event(
        id, id % 50L, (long) id, Long.toHexString(new SplittableRandom(id).nextLong()));
  }

  private static TestTable.Event anyTime(int id) {
    return new TestTable.Event(id, id % 50L, id * 7919L % 5003, inTime(id).text());
  }

  private static void feed(
      TestTable table, int commits, int rows, IntFunction<TestTable.Event> events) {
    int first = table.ids().size();
    IntStream.range(0, commits)
        .forEach(i -> table.append(first + i * rows, first + (i + 1) * rows, events));
  }

  private static Compaction.Report compact(TestTable table, Runnable... rivals) {
    Iterator<Runnable> left = List.of(rivals).iterator();
    LocalEngine engine =
        new LocalEngine(
            table,
            () -> {
              if (left.hasNext()) {
                left.next().run();
              }
            });
    return new Compaction(table.stored(), engine).compact(Filter.TRUE, Map.of());
  }

  private static Filter ids(long from, long to) {
    return Filter.in(ID, ValueSet.between(Value.of(from), Value.of(to - 1)));
  }

  private static void delete(TestTable table, long from, long to) {
    table.commit().deleting(at -> REMOVALS.matching(at, ids(from, to))).commit(List.of());
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  private static void assertTidy(TestTable table) {
    TableVersion version = table.stored().current();
    assertThat(table.files())
        .allSatisfy(file -> assertThat(FileCheck.of(version, file).run()).isEmpty());
    Map<Integer, Long> ends = new HashMap<>();
    for (FileEntry file :
        table.files().stream()
            .sorted(Comparator.comparing(file -> file.bounds(TS).low()))
            .toList()) {
      assertThat(file.deletes()).isNull();
      assertThat(file.bounds(TS).low().asLong())
          .isGreaterThan(ends.getOrDefault(file.name().bucket(), -1L));
      ends.put(file.name().bucket(), file.bounds(TS).high().asLong());
    }
    assertThat(compact(table).commits()).isZero();
    assertThat(table.stored().current()).isSameAs(version);
  }

  @Test
  void overlappingFilesBecomeDisjointOnesOfAboutTheTargetSize() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 20, 1000, CompactionTest::anyTime);
    delete(table, 0, 1500);

    Compaction.Report report = compact(table);

    assertThat(table.ids()).isEqualTo(range(1500, 20_000));
    assertThat(report.removedFiles()).isEqualTo(38);
    assertThat(report.droppedRows()).isEqualTo(500);
    assertThat(report.addedFiles()).isEqualTo(table.files().size());
    assertThat(table.files())
        .allSatisfy(file -> assertThat(file.stored().size()).isBetween(TARGET / 3, TARGET * 2));
    assertTidy(table);
  }

  @Test
  void aLateRowRewritesOnlyTheFileThatItOverlaps() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 20, 1000, CompactionTest::inTime);
    compact(table);
    assertThat(table.files().size()).isGreaterThan(5);
    table.append(20_000, 20_001, id -> new TestTable.Event(id, 1L, 700L, "late"));

    assertThat(compact(table).removedFiles()).isEqualTo(2);
    assertTidy(table);
  }

  @Test
  void aSecondRunDoesNothingEvenIfMemoryKeptTheFilesSmall() {
    TestTable table = table(BY_TIME, 64 << 20).withMemory(300_000);
    feed(table, 10, 1000, CompactionTest::anyTime);
    compact(table);
    assertThat(table.files().size()).isGreaterThan(4);
    assertTidy(table);
  }

  @Test
  void aSegmentKeyOfTwoColumnsPartsFilesWithinOneValueOfTheFirst() {
    TestTable table =
        table(new Layout(0, List.of(), 1, List.of(), List.of(USER, TS), 1024), TARGET);
    feed(table, 8, 1000, id -> new TestTable.Event(id, 7L, id * 7919L % 10_007, inTime(id).text()));
    compact(table);
    assertThat(table.files().size()).isGreaterThan(1);
    assertTidy(table);
  }

  @Test
  void aRunThatFailsKeepsItsEarlierSteps() {
    TestTable table = table(BY_TIME, 1 << 20);
    feed(table, 3, 100, CompactionTest::inTime);
    AtomicInteger steps = new AtomicInteger();
    LocalEngine failing =
        new LocalEngine(table, () -> assertThat(steps.incrementAndGet()).isOne(), 1);

    assertThatThrownBy(() -> new Compaction(table.stored(), failing).compact(Filter.TRUE, Map.of()))
        .isInstanceOf(AssertionError.class);

    assertThat(table.files()).hasSize(1 + 3);
    assertThat(table.ids()).isEqualTo(range(0, 300));
  }

  @Test
  void rowsThatAreDeletedOrAddedMeanwhileStaySo() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 5, 1000, CompactionTest::anyTime);
    delete(table, 0, 10);

    Compaction.Report report =
        compact(
            table,
            () -> {
              delete(table, 10, 500);
              table.append(5000, 5100, CompactionTest::anyTime);
            });

    assertThat(table.ids()).isEqualTo(range(500, 5100));
    assertThat(report.removedFiles()).isEqualTo(10);
    assertThat(report.skippedFiles()).isZero();
  }

  @Test
  void aRewriteThatOthersOvertookLeavesNoFile() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 5, 100, CompactionTest::anyTime);

    assertThat(compact(table, () -> compact(table)).commits()).isZero();

    assertThat(table.ids()).isEqualTo(range(0, 500));
    assertThat(table.filesOnDisk())
        .filteredOn(file -> file.toString().endsWith(".parquet"))
        .hasSize(10 + 2);
  }

  @Test
  void aRollbackMeanwhileGetsItsRowsBack() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 3, 100, CompactionTest::anyTime);
    long whole = table.stored().current().snapshot().snapshotId();
    delete(table, 0, 20);

    compact(table, () -> table.stored().iceberg().manageSnapshots().rollbackTo(whole).commit());

    assertThat(table.ids()).isEqualTo(range(0, 300));
    assertTidy(table);
  }

  @Test
  void anOverwriteSurvivesACompactionButNotAChangeOfItsRows() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 3, 100, CompactionTest::inTime);
    TableCommit harmless = table.commit().overwriting(at -> REMOVALS.matching(at, ids(0, 50)));
    TableCommit overtaken = table.commit().overwriting(at -> REMOVALS.matching(at, ids(250, 400)));
    feed(table, 1, 100, CompactionTest::inTime);
    compact(table);
    feed(table, 1, 100, CompactionTest::inTime);

    harmless.commit(List.of());

    assertThatThrownBy(() -> overtaken.commit(List.of()))
        .isInstanceOf(ConcurrentWriteException.class);
    assertThat(table.ids()).isEqualTo(range(50, 500));
  }

  @Test
  void aReplacementOfTheTableSurvivesACompaction() {
    TestTable table = table(BY_TIME, TARGET);
    feed(table, 3, 100, CompactionTest::inTime);
    Schema other = new Schema(Types.NestedField.optional(9, "x", Types.LongType.get()));
    DraftTable draft =
        table
            .stored()
            .draftReplacement(
                table.stored().current(),
                new TableDefinition(other, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of()));
    compact(table);

    draft.publish();

    assertThat(table.stored().current().schema().sameSchema(other)).isTrue();
    assertThat(table.files()).isEmpty();
  }

  @Test
  void filesOfSomeMegabytesAreMergedOnlyWhenTheyCrowdABucket() {
    TestTable table = table(Layout.PLAIN, 64 << 20);
    DataFile model = table.writer(0, 10, CompactionTest::inTime).finish().get(0);
    // Planning reads manifests only, so these files need not exist.
    IntConsumer add =
        count ->
            table
                .commit()
                .commit(
                    Stream.generate(() -> DataFileName.create(0, 0, FileFormat.PARQUET))
                        .limit(count)
                        .map(
                            name ->
                                DataFiles.builder(PartitionSpec.unpartitioned())
                                    .copy(model)
                                    .withPath(table.stored().location() + "/data/" + name)
                                    .withFileSizeInBytes(SmallFiles.TINY_BYTES)
                                    .build())
                        .toList());

    add.accept(SmallFiles.CROWD - 1);
    assertThat(SmallFiles.merges(table.stored().current(), Set.of())).isEmpty();

    add.accept(1);
    assertThat(SmallFiles.merges(table.stored().current(), Set.of()))
        .singleElement()
        .matches(merge -> merge.bytes() == 64 << 20);
  }

  @Test
  void smallFilesStayFewAndEachRowIsRewrittenOnlyAFewTimes() {
    TestTable table = table(Layout.PLAIN, 64 << 20);
    int commits = 150;
    for (int i = 0; i < commits; i++) {
      table.append(i * 10, i * 10 + 10, CompactionTest::inTime);
      Compaction.Report report =
          new Compaction(table.stored(), new LocalEngine(table)).mergeSmallFiles();
      assertThat(report.commits()).isLessThanOrEqualTo(i < SmallFiles.TRIGGER - 1 ? 0 : 1);
      assertThat(table.files().size()).isLessThan(SmallFiles.TRIGGER);
    }
    long writtenRows =
        table.stored().current().metadata().snapshots().stream()
            .mapToLong(snapshot -> Long.parseLong(snapshot.summary().get("added-records")))
            .sum();
    assertThat(writtenRows).isLessThan(4 * 10L * commits);
    assertThat(table.ids()).isEqualTo(range(0, 10 * commits));
  }
}
