package dev.winnow.writer.commit;

import dev.winnow.format.table.TableVersion;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.CheckCompatibility;
import org.apache.iceberg.types.Type;

/** Compares the version at which a write began with the one that its commit would follow. */
public final class Conflicts {
  private Conflicts() {}

  /**
   * The latest metadata with the write's own change of schema, if its files still fit the table.
   *
   * @param written the version whose schema the files have
   */
  static TableMetadata rebase(TableVersion start, TableVersion written, TableVersion latest) {
    TableMetadata metadata = latest.metadata();
    // A replaced table keeps its identity, but none of its field ids.
    if (!metadata.uuid().equals(start.metadata().uuid())
        || start.schema().columns().stream()
            .allMatch(old -> latest.schema().findField(old.fieldId()) == null)) {
      throw new ConcurrentWriteException(latest.location(), "replaced the whole");
    }
    // Widening a type that Iceberg lacks may change nothing but a property.
    if (!written.schema().sameSchema(start.schema())
        || !changedProperties(start, written).isEmpty()) {
      return withSchema(start, written, latest);
    }
    if (metadata.currentSchemaId() != start.metadata().currentSchemaId()) {
      List<String> errors =
          CheckCompatibility.writeCompatibilityErrors(latest.schema(), written.schema(), false);
      if (!errors.isEmpty()) {
        throw new ConcurrentWriteException(latest.location(), "changed the columns " + errors);
      }
    }
    return metadata;
  }

  private static TableMetadata withSchema(
      TableVersion start, TableVersion written, TableVersion latest) {
    Set<String> changed = changedProperties(start, written);
    TableMetadata metadata = latest.metadata();
    if (latest.schema().sameSchema(written.schema())
        && Collections.disjoint(changed, changedProperties(written, latest))) {
      return metadata;
    }
    boolean isUntouched =
        metadata.currentSchemaId() == start.metadata().currentSchemaId()
            && metadata.lastColumnId() == start.metadata().lastColumnId()
            && Collections.disjoint(changed, changedProperties(start, latest));
    if (!isUntouched) {
      throw new ConcurrentWriteException(latest.location(), "changed the columns");
    }
    Map<String, String> values = new HashMap<>(written.metadata().properties());
    values.keySet().retainAll(changed);
    return TableMetadata.buildFrom(metadata)
        .setCurrentSchema(written.schema(), written.metadata().lastColumnId())
        .removeProperties(changed)
        .setProperties(values)
        .build();
  }

  /** A manifest takes partition values only in the form of their column's present type. */
  static void requireSamePartitionTypes(TableVersion written, TableVersion latest) {
    PartitionSpec spec = written.metadata().spec();
    for (PartitionField field : spec.fields()) {
      Type then = written.schema().findType(field.sourceId());
      Type now = latest.schema().findType(field.sourceId());
      if (now != null
          && field.transform().getResultType(now).typeId()
              != field.transform().getResultType(then).typeId()) {
        throw new ConcurrentWriteException(
            latest.location(),
            "widened the partition column \""
                + latest.schema().findColumnName(field.sourceId())
                + "\"");
      }
    }
  }

  /** The names of those that were added, removed or given another value. */
  private static Set<String> changedProperties(TableVersion from, TableVersion to) {
    Map<String, String> before = from.metadata().properties();
    Map<String, String> after = to.metadata().properties();
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
        .collect(Collectors.toSet());
  }

  /** Whether compactions lie between two versions, and no other commit there changed some rows. */
  static boolean onlyMoved(
      TableVersion start, TableVersion latest, Function<TableVersion, Removal> rows) {
    Snapshot first = start.snapshot();
    TableVersion end = latest;
    for (Snapshot snapshot = latest.snapshot(); first != null && snapshot != null; ) {
      boolean isFirst = snapshot.snapshotId() == first.snapshotId();
      Snapshot parent =
          snapshot.parentId() == null ? null : latest.metadata().snapshot(snapshot.parentId());
      if (isFirst || DataOperations.REPLACE.equals(snapshot.operation())) {
        // Positions can be compared only between two rewrites.
        boolean isSame = rows.apply(latest.withRowsOf(snapshot)).hasSameRowsAs(rows.apply(end));
        if (!isSame || isFirst || parent == null) {
          return isSame && isFirst;
        }
        end = latest.withRowsOf(parent);
      }
      snapshot = parent;
    }
    return false;
  }

  /** False if the commits between the two versions, if any, only rewrote files. */
  public static boolean mayDifferInRows(TableVersion start, TableVersion latest) {
    Snapshot first = start.snapshot();
    Snapshot snapshot = latest.snapshot();
    while (first != null && snapshot != null && snapshot.snapshotId() != first.snapshotId()) {
      if (!DataOperations.REPLACE.equals(snapshot.operation()) || snapshot.parentId() == null) {
        return true;
      }
      snapshot = latest.metadata().snapshot(snapshot.parentId());
    }
    return (first == null) != (snapshot == null);
  }
}
