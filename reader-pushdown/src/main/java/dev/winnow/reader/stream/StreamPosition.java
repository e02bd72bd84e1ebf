package dev.winnow.reader.stream;

import dev.winnow.format.table.TableVersion;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.JsonUtil;

/**
 * How far a stream has read. It is stored in checkpoints.
 *
 * @param table the table's UUID
 * @param sequenceNumber the snapshot's, which places it even once it has expired; 0 before the
 *     first
 * @param isWhole whether the stream began with all the snapshot's files, and not just its new ones
 * @param files how many of those it has read, or {@link #ALL}
 */
public record StreamPosition(
    String table, long snapshotId, long sequenceNumber, boolean isWhole, int files) {
  static final int ALL = -1;

  /** Before all the rows that the table has when the stream first looks. */
  public static StreamPosition atStart(TableVersion table) {
    return new StreamPosition(table.metadata().uuid(), 0, 0, true, 0);
  }

  /** Before the rows that a snapshot added. */
  public static StreamPosition before(TableVersion table, long snapshotId) {
    return of(table, Objects.requireNonNull(table.atSnapshot(snapshotId).snapshot()), false, 0);
  }

  /** After all the rows that the table has. */
  public static StreamPosition atEnd(TableVersion table) {
    Snapshot snapshot = table.snapshot();
    return snapshot == null ? atStart(table) : of(table, snapshot, false, ALL);
  }

  static StreamPosition of(TableVersion table, Snapshot snapshot, boolean isWhole, int files) {
    return new StreamPosition(
        table.metadata().uuid(), snapshot.snapshotId(), snapshot.sequenceNumber(), isWhole, files);
  }

  public static StreamPosition fromJson(String json) {
    return JsonUtil.parse(
        json,
        node ->
            new StreamPosition(
                JsonUtil.getString("table-uuid", node),
                JsonUtil.getLong("snapshot-id", node),
                JsonUtil.getLong("sequence-number", node),
                JsonUtil.getBool("whole", node),
                JsonUtil.getInt("files", node)));
  }

  public String toJson() {
    return JsonUtil.mapper()
        .createObjectNode()
        .put("table-uuid", table)
        .put("snapshot-id", snapshotId)
        .put("sequence-number", sequenceNumber)
        .put("whole", isWhole)
        .put("files", files)
        .toString();
  }

  boolean isAtStart() {
    return sequenceNumber == 0;
  }
}
