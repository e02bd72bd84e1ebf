package dev.winnow.writer;

import static dev.winnow.writer.TestTable.ID;
import static dev.winnow.writer.TestTable.SCHEMA;
import static dev.winnow.writer.TestTable.TEXT;
import static dev.winnow.writer.TestTable.TS;
import static dev.winnow.writer.TestTable.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.value.BucketHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.writer.TestTable.Event;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transforms;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableWriterTest {
  private static final Comparator<Value> ASCENDING =
      Comparator.nullsFirst(Comparator.naturalOrder());
  private static final PartitionSpec WHOLE = PartitionSpec.unpartitioned();
  private static final Layout KEYED =
      new Layout(0, List.of(USER), 3, List.of(new SortColumn(USER, true)), List.of(TS), 64);
  private static final Layout SEGMENTED = new Layout(0, List.of(), 1, List.of(), List.of(TS), 1024);
  private static final long HOUR = 3_600_000_000L;

  @TempDir Path folder;

  private static Event random(int id) {
    SplittableRandom random = new SplittableRandom(id);
    return new Event(
        id,
        random.nextInt(50) == 0 ? null : random.nextLong(300),
        random.nextInt(200) == 0 ? null : random.nextLong(-50 * HOUR, 50 * HOUR),
        Long.toHexString(random.nextLong()));
  }

  @Test
  void aPartitionForEachRowIsRefusedBeforeAnyFileIsWritten() {
    TestTable table =
        new TestTable(
            folder,
            PartitionSpec.builderFor(SCHEMA).identity("id").build(),
            Layout.PLAIN,
            Map.of());
    List<Path> before = table.filesOnDisk();

    assertThatThrownBy(() -> table.append(0, 200_001, TableWriterTest::random))
        .hasMessageContainingAll("more than 200000 partitions", "clustering_key");
    assertThat(table.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void eachPartitionAndBucketGetsOneFileInClusteringOrder() {
    TestTable table =
        new TestTable(folder, PartitionSpec.builderFor(SCHEMA).day("ts").build(), KEYED, Map.of());
    table.append(0, 20_000, TableWriterTest::random);

    assertThat(table.files()).hasSize(7 * 3);
    for (FileEntry file : table.files()) {
      assertThat(values(table, file, USER))
          .isSortedAccordingTo(ASCENDING.reversed())
          .allMatch(
              user ->
                  BucketHash.bucket(BucketHash.mix(BucketHash.SEED, USER.type(), user), 3)
                      == file.name().bucket());
      assertThat(
              values(table, file, TS).stream()
                  .map(
                      ts ->
                          Transforms.day().bind(TS.type()).apply(ts == null ? null : ts.asLong())))
          .containsOnly(file.data().partition().get(0, Integer.class));
      List<Value> texts =
          values(table, file, ID).stream()
              .map(id -> Value.of(random((int) id.asLong()).text()))
              .toList();
      assertThat(values(table, file, TEXT)).isEqualTo(texts);
    }
    assertHasRows(table, 20_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 4 << 20, 200 << 10})
  void aLargeLoadIsCutIntoDisjointSegmentsWhateverMemoryItHas(long memory) {
    TestTable table = new TestTable(folder, WHOLE, KEYED, targetSize(100_000)).withMemory(memory);
    table.append(0, 80_000, TableWriterTest::random);

    assertThat(table.files()).hasSizeBetween(12, 300);
    assertThat(table.spillCount() > 0).isEqualTo(memory < 1 << 30);
    assertDisjoint(
        table,
        TS,
        table.files().stream()
            .filter(file -> values(table, file, TS).stream().anyMatch(ts -> ts != null))
            .toList());
    assertHasRows(table, 80_000);
  }

  @Test
  void filesComeNearTheTargetSize() {
    TestTable table = new TestTable(folder, WHOLE, SEGMENTED, targetSize(300_000));
    assertThat(table.append(0, 150_000, TableWriterTest::random))
        .extracting(DataFile::fileSizeInBytes)
        .allMatch(size -> size > 180_000 && size < 360_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 1 << 20})
  void aSegmentValueIsSharedOnlyByFilesThatHoldNothingElse(long memory) {
    TestTable table =
        new TestTable(folder, WHOLE, SEGMENTED, targetSize(60_000)).withMemory(memory);
    table.append(
        0, 60_000, id -> new Event(id, 1L, id % 4 == 0 ? id / 4 % 100L : 50, random(id).text()));

    Map<Boolean, List<FileEntry>> byHot =
        table.files().stream()
            .collect(
                Collectors.partitioningBy(file -> values(table, file, TS).contains(Value.of(50))));
    assertThat(byHot.get(true))
        .hasSizeGreaterThan(3)
        .allSatisfy(file -> assertThat(values(table, file, TS)).containsOnly(Value.of(50)));
    assertDisjoint(table, TS, byHot.get(false));
    assertHasRows(table, 60_000);
  }

  @Test
  void rowsThatAreEqualInEveryKeyAreWrittenWithinTheMemory() {
    TestTable table = new TestTable(folder, WHOLE, KEYED, Map.of()).withMemory(300_000);
    List<DataFile> files = table.append(0, 20_000, id -> new Event(7, 7L, 7L, "same"));

    assertThat(files).allMatch(file -> file.recordCount() < 3000);
    assertThat(table.ids()).hasSize(20_000);
  }

  @Test
  void aRowLargerThanTheMemoryIsWritten() {
    TestTable table =
        new TestTable(folder, WHOLE, SEGMENTED, targetSize(50_000)).withMemory(100_000);
    table.append(
        0, 3000, id -> new Event(id, 1L, random(id).ts(), "x".repeat(id % 700 == 0 ? 400_000 : 1)));

    assertThat(
            table.files().stream()
                .flatMap(file -> values(table, file, TEXT).stream())
                .mapToLong(text -> text.asBytes().length)
                .sum())
        .isEqualTo(5 * 400_000 + 2995);
    assertHasRows(table, 3000);
  }

  @Test
  void manyPartitionsThatSpillStillGetOneFileEach() {
    PartitionSpec spec = PartitionSpec.builderFor(SCHEMA).identity("user").build();
    TestTable table = new TestTable(folder, spec, Layout.PLAIN, Map.of()).withMemory(600_000);

    assertThat(table.append(0, 30_000, TableWriterTest::random)).hasSize(301);
    assertThat(table.spillCount()).isPositive();
    assertHasRows(table, 30_000);
  }

  @Test
  void aTableWithNoKeysKeepsTheOrderOfArrivalAndNeverSpills() {
    TestTable table = new TestTable(folder, WHOLE, Layout.PLAIN, Map.of()).withMemory(600_000);
    table.append(0, 20_000, TableWriterTest::random);

    assertThat(table.files())
        .hasSizeGreaterThan(1)
        .allSatisfy(file -> assertThat(values(table, file, ID)).isSorted());
    assertThat(table.spillCount()).isZero();
    assertHasRows(table, 20_000);
  }

  @Test
  void dictionariesFollowTheSettingsAndOtherwiseAppearWhereValuesRepeat() {
    assertThat(coded(Map.of())).containsExactly(USER);
    assertThat(coded(Map.of(TableSettings.DICTIONARY_COLUMNS, "4:on,2:off"))).containsExactly(TEXT);
  }

  @Test
  void abortLeavesNoFileAtAnyStage() {
    TestTable table = new TestTable(folder, WHOLE, KEYED, Map.of()).withMemory(600_000);
    List<Path> before = table.filesOnDisk();
    for (boolean isFinished : new boolean[] {false, true}) {
      TableWriter writer = table.writer(0, 10_000, TableWriterTest::random);
      if (isFinished) {
        writer.finish();
      }
      assertThat(table.filesOnDisk()).isNotEqualTo(before);
      writer.abort();
      assertThat(table.filesOnDisk()).isEqualTo(before);
    }
  }

  private List<Term.Column> coded(Map<String, String> properties) {
    TestTable table = new TestTable(folder, WHOLE, Layout.PLAIN, properties);
    table.append(0, 20_000, TableWriterTest::random);
    return List.of(ID, USER, TS, TEXT).stream()
        .filter(column -> table.column(table.files().get(0), column) instanceof DictionaryVector)
        .toList();
  }

  private static void assertDisjoint(TestTable table, Term.Column key, List<FileEntry> files) {
    for (List<FileEntry> bucket :
        files.stream().collect(Collectors.groupingBy(file -> file.name().bucket())).values()) {
      List<List<Value>> ranges =
          bucket.stream()
              .map(file -> values(table, file, key).stream().sorted(ASCENDING).toList())
              .sorted(Comparator.comparing(values -> values.get(0), ASCENDING))
              .toList();
      for (int i = 1; i < ranges.size(); i++) {
        List<Value> before = ranges.get(i - 1);
        assertThat(ASCENDING.compare(before.get(before.size() - 1), ranges.get(i).get(0)))
            .isNegative();
      }
    }
  }

  private static void assertHasRows(TestTable table, int count) {
    assertThat(table.ids()).isEqualTo(LongStream.range(0, count).boxed().toList());
    assertThat(table.filesOnDisk()).noneMatch(path -> path.toString().endsWith(".spill"));
  }

  private static List<Value> values(TestTable table, FileEntry file, Term.Column column) {
    Vector values = table.column(file, column);
    return IntStream.range(0, values.size()).mapToObj(values::value).toList();
  }

  private static Map<String, String> targetSize(int bytes) {
    return Map.of(TableSettings.TARGET_FILE_SIZE, Integer.toString(bytes));
  }
}
