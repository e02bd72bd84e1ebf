package dev.winnow.spark.catalog;

import dev.winnow.format.table.TableVersion;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.apache.iceberg.SnapshotRef;

/** The ways in which users name an earlier state of a table. */
public final class TimeTravel {
  private TimeTravel() {}

  /** To a snapshot id, or to a tag or branch that Iceberg's tools have made. */
  public static UnaryOperator<TableVersion> toVersion(String version) {
    return table -> {
      SnapshotRef ref = table.metadata().ref(version);
      try {
        return table.atSnapshot(ref != null ? ref.snapshotId() : Long.parseLong(version.strip()));
      } catch (NumberFormatException e) {
        throw new IllegalArgumentException(
            "'" + version + "' is not a snapshot id; the metadata table \"snapshots\" lists them",
            e);
      }
    };
  }

  public static UnaryOperator<TableVersion> toTime(long microseconds) {
    return table -> table.atTime(Instant.ofEpochMilli(Math.floorDiv(microseconds, 1000)));
  }
}
