package dev.winnow.spark.ddl;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/** Changes the partitioning of new files. Old ones keep theirs until they are compacted. */
public final class PartitionChanges {
  private PartitionChanges() {}

  /** Drops a field, adds one, or both, in one commit. */
  public static void alter(
      StoredTable table, @Nullable Transform dropped, @Nullable Transform added) {
    TableVersion version = table.current();
    UpdatePartitionSpec update = table.iceberg().updateSpec();
    if (dropped != null) {
      PartitionField present = find(version, dropped);
      if (present == null) {
        throw new IllegalArgumentException(
            "The table is not partitioned by %s; its partitioning is %s"
                .formatted(dropped.describe(), Partitioning.partitions(version)));
      }
      update.removeField(present.name());
    }
    if (added != null) {
      if (find(version, added) != null) {
        throw new IllegalArgumentException(
            "The table is partitioned by " + added.describe() + " already");
      }
      PartitionField field = parse(version, added);
      Term term =
          Expressions.transform(
              version.schema().findColumnName(field.sourceId()), field.transform());
      update.addField(term);
    }
    update.commit();
  }

  private static @Nullable PartitionField find(TableVersion table, Transform transform) {
    List<PartitionField> fields = table.metadata().spec().fields();
    // A field also goes by the name that the metadata table "files" shows, such as ts_day.
    if (transform.name().equals("identity")) {
      String name = String.join(".", transform.references()[0].fieldNames());
      for (PartitionField field : fields) {
        if (field.name().equalsIgnoreCase(name)) {
          return field;
        }
      }
    }
    PartitionField wanted = parse(table, transform);
    return fields.stream()
        .filter(
            field ->
                field.sourceId() == wanted.sourceId()
                    && field.transform().toString().equals(wanted.transform().toString()))
        .findAny()
        .orElse(null);
  }

  private static PartitionField parse(TableVersion table, Transform transform) {
    Declared unused = new Declared(table.schema(), table.metadata().properties());
    List<PartitionField> fields =
        Partitioning.parse(new Transform[] {transform}, table.schema(), unused, new HashMap<>())
            .fields();
    if (fields.isEmpty()) {
      throw new IllegalArgumentException(
          transform.describe()
              + " is not a partition field; set distribution_key or clustering_key instead");
    }
    return fields.get(0);
  }
}
