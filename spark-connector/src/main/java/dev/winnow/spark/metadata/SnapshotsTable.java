package dev.winnow.spark.metadata;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowCounts;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Snapshot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One row for each snapshot that can still be read, oldest first. */
final class SnapshotsTable implements MetadataTable.Kind {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "snapshot_id BIGINT, committed_at TIMESTAMP_LTZ, parent_id BIGINT, operation STRING, is_current BOOLEAN, summary MAP<STRING, STRING>, rows_inserted BIGINT, rows_replaced BIGINT, rows_deleted BIGINT");

  @Override
  public StructType schema(TableVersion table) {
    return SCHEMA;
  }

  @Override
  public List<InternalRow> rows(TableVersion table) {
    return table.metadata().snapshots().stream()
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .map(snapshot -> row(table, snapshot))
        .toList();
  }

  private static InternalRow row(TableVersion table, Snapshot snapshot) {
    Map<String, String> summary = new TreeMap<>(snapshot.summary());
    return Rows.row(
        snapshot.snapshotId(),
        TimeUnit.MILLISECONDS.toMicros(snapshot.timestampMillis()),
        snapshot.parentId(),
        snapshot.operation(),
        snapshot.equals(table.snapshot()),
        new ArrayBasedMapData(strings(summary.keySet()), strings(summary.values())),
        count(summary.get(RowCounts.INSERTED)),
        count(summary.get(RowCounts.REPLACED)),
        count(summary.get(RowCounts.DELETED)));
  }

  /** Another engine's commit has no such counts. */
  private static @Nullable Long count(@Nullable String stored) {
    return stored == null ? null : Long.valueOf(stored);
  }

  private static GenericArrayData strings(Collection<String> texts) {
    return new GenericArrayData(texts.stream().map(UTF8String::fromString).toArray());
  }
}
