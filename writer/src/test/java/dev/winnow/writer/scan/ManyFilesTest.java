package dev.winnow.writer.scan;

import static dev.winnow.writer.TestTable.ID;
import static dev.winnow.writer.TestTable.TS;
import static dev.winnow.writer.TestTable.USER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.prune.FilePruner;
import dev.winnow.reader.prune.Pruning;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.writer.TestTable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans over files that are only entries of manifests, so nothing may open them. */
class ManyFilesTest {
  private static final int FILES = 20_000;
  private static final int BUCKETS = 8;

  @TempDir private static Path folder;
  private static StoredTable table;

  @BeforeAll
  static void load() {
    Layout layout =
        new Layout(0, List.of(USER), BUCKETS, List.of(), List.of(TS), 1024, Orientation.COLUMN);
    table = new TestTable(folder, PartitionSpec.unpartitioned(), layout, Map.of()).stored();
    append(0, FILES);
  }

  /**
   * File n holds the ids from 10n to 10n + 9, and the times around them. Some have nulls, and some
   * no bounds.
   */
  private static void append(int from, int to) {
    AppendFiles append = table.iceberg().newFastAppend();
    for (int file = from; file < to; file++) {
      Metrics metrics =
          file % 7001 == 0
              ? new Metrics(10L, null, null, null, null)
              : new Metrics(
                  10L,
                  null,
                  null,
                  Map.of(1, 0L, 3, file % 3001 == 0 ? 10L : 0L),
                  null,
                  Map.of(1, bound(10L * file), 3, bound(10L * file - 50)),
                  Map.of(1, bound(10L * file + 9), 3, bound(10L * file + 50)));
      append.appendFile(
          DataFiles.builder(PartitionSpec.unpartitioned())
              .withPath(table.location() + "/data/" + DataFileName.create(0, file % BUCKETS))
              .withFileSizeInBytes(1000)
              .withMetrics(metrics)
              .build());
    }
    append.commit();
  }

  private static ByteBuffer bound(long value) {
    return Conversions.toByteBuffer(Types.LongType.get(), value);
  }

  private static Filter between(Term.Column column, long low, long high) {
    return new Filter.In(column, ValueSet.between(Value.of(low), Value.of(high)));
  }

  @Test
  void groupsSkipTheSameFilesForTheSameReasonsAsJudgingEach() {
    TableVersion version = table.current();
    List<FileEntry> each = List.copyOf(LiveFiles.of(version));
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      long id = random.nextLong(10L * FILES);
      long time = random.nextLong(10L * FILES);
      List<Filter> leaves =
          new ArrayList<>(
              List.of(
                  between(ID, id, id + 999),
                  between(TS, time, time + 9999),
                  between(USER, round, round),
                  new Filter.In(TS, ValueSet.onlyNull(ValueKind.LONG))));
      Collections.shuffle(leaves, random);
      Filter first =
          random.nextBoolean() ? leaves.get(0) : Filter.or(List.of(leaves.get(0), leaves.get(3)));
      Query query = new Query(List.of(ID), Filter.and(List.of(first, leaves.get(1))));
      ScanPlan grouped = ScanPlan.of(version, query);
      ScanPlan single = ScanPlan.over(version, query, each);
      assertThat(grouped.files()).as("%s", query).isEqualTo(single.files());
      assertThat(grouped.plannedCounters().skipped())
          .as("%s", query)
          .isEqualTo(single.plannedCounters().skipped());
      assertThat(grouped.table()).isEqualTo(single.table());
    }
  }

  @Test
  void aLookupJudgesFewFilesAndACommitKeepsWhatWasRead() {
    FileEntry first = LiveFiles.of(table.current()).get(0);
    append(FILES, FILES + 1);
    TableVersion version = table.current();
    assertThat(LiveFiles.of(version).get(0).data()).isSameAs(first.data());

    Query query = new Query(List.of(ID), between(ID, 777, 777));
    FilePruner pruner =
        new FilePruner(version, query, new Pruning(version, TableIndexes.of(version), query));
    assertThat(LiveFiles.of(version).without(group -> pruner.rulesOut(group, new ScanCounters())))
        .hasSizeBetween(1, FILES / 10);
  }
}
