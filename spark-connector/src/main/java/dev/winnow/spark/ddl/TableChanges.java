package dev.winnow.spark.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Layouts;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.types.SchemaEditor;
import dev.winnow.spark.types.SchemaMerge;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.types.TypeHistory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.StructType;

/** ALTER TABLE, and the schema changes of a write. None of them rewrites a file. */
public final class TableChanges {
  private TableChanges() {}

  /** Commits the changes together. */
  public static void alter(StoredTable table, List<TableChange> changes) {
    table.update(version -> apply(version, changes));
  }

  /** The table, not committed, with the columns and widenings that rows of a schema need. */
  public static TableVersion mergeSchema(TableVersion table, StructType incoming) {
    List<TableChange> changes = SchemaMerge.changes(SparkTypes.toSpark(table), incoming);
    return changes.isEmpty() ? table : table.withMetadata(apply(table, changes));
  }

  private static TableMetadata apply(TableVersion table, List<TableChange> changes) {
    refuseReplaceColumns(table.schema(), changes);
    TableMetadata old = table.metadata();
    Map<String, String> properties = new HashMap<>(old.properties());
    PropertyChanges.apply(table, changes, properties);
    LayoutChanges.apply(table, changes, properties);
    SchemaEditor editor = new SchemaEditor(old.schema(), old.lastColumnId(), properties);
    for (TableChange change : changes) {
      if (change instanceof TableChange.ColumnChange column) {
        editor.apply(column);
      } else if (!(change instanceof TableChange.ClusterBy
          || change instanceof TableChange.SetProperty
          || change instanceof TableChange.RemoveProperty)) {
        throw new UnsupportedOperationException(
            "This release has no table constraints other than NOT NULL");
      }
    }
    Schema schema = editor.schema();
    TypeHistory.record(old, properties);
    requireKeysKept(table, schema);
    GeneratedColumns.requireKept(table, schema, properties);
    KeyProperties.check(schema, properties);
    if (!table.layout().fits(schema)) {
      // A wider type may hash and compare in another form, so older files must be told apart.
      properties.put(
          Layouts.PROPERTY, Layouts.append(properties, table.layout().redeclared(0, schema)));
    }
    if (schema.sameSchema(old.schema()) && properties.equals(old.properties())) {
      return old;
    }
    Set<String> removed = new HashSet<>(old.properties().keySet());
    removed.removeAll(properties.keySet());
    return TableMetadata.buildFrom(withRenamedPartitions(old, schema))
        .setCurrentSchema(schema, Math.max(old.lastColumnId(), schema.highestFieldId()))
        .removeProperties(removed)
        .setProperties(properties)
        .build();
  }

  /** Spark sends REPLACE COLUMNS as a drop of every column, followed by the new ones. */
  private static void refuseReplaceColumns(Schema schema, List<TableChange> changes) {
    long dropped =
        changes.stream()
            .filter(
                change ->
                    change instanceof TableChange.DeleteColumn drop
                        && drop.fieldNames().length == 1)
            .count();
    if (dropped == schema.columns().size()
        && changes.stream().anyMatch(TableChange.AddColumn.class::isInstance)) {
      throw new UnsupportedOperationException(
          "REPLACE COLUMNS would drop every column with its values, even one that is listed again."
              + " Change columns with ADD COLUMN, DROP COLUMN, RENAME COLUMN and ALTER COLUMN, or rewrite the table with REPLACE TABLE ... AS SELECT");
    }
  }

  /**
   * Gives the partition field of a renamed column the new name, or the old one could never be used
   * again; and frees a transform's name that a column takes. Iceberg's builder cannot change a
   * stored spec, and manifests are read by id alone.
   */
  private static TableMetadata withRenamedPartitions(TableMetadata table, Schema schema) {
    Map<Integer, String> renamed = new HashMap<>();
    for (PartitionField field : table.spec().fields()) {
      String name = schema.findColumnName(field.sourceId());
      if (field.transform().isIdentity()
          && !name.equals(table.schema().findColumnName(field.sourceId()))) {
        renamed.put(field.fieldId(), name);
      } else if (!field.transform().isIdentity() && schema.findField(field.name()) != null) {
        renamed.put(field.fieldId(), Partitioning.freeName(field.name(), schema));
      }
    }
    if (renamed.isEmpty()) {
      return table;
    }
    JsonNode json = JsonUtil.parse(TableMetadataParser.toJson(table), root -> root);
    for (JsonNode field : json.required("partition-specs").findParents("field-id")) {
      ((ObjectNode) field)
          .put(
              "name",
              renamed.getOrDefault(field.get("field-id").asInt(), field.get("name").asText()));
    }
    return TableMetadataParser.fromJson(table.metadataFileLocation(), json);
  }

  private static void requireKeysKept(TableVersion table, Schema schema) {
    Layout layout = table.layout();
    Map<Integer, String> roles = new HashMap<>();
    table
        .metadata()
        .spec()
        .fields()
        .forEach(field -> roles.put(field.sourceId(), "PARTITIONED BY"));
    layout.segmentKey().forEach(key -> roles.put(key.fieldId(), Property.SEGMENT_KEY.toString()));
    layout
        .clusteringKey()
        .forEach(key -> roles.put(key.column().fieldId(), Property.CLUSTERING_KEY.toString()));
    layout
        .distributionKey()
        .forEach(key -> roles.put(key.fieldId(), Property.DISTRIBUTION_KEY.toString()));
    PrimaryKey primaryKey = table.primaryKey();
    if (primaryKey != null) {
      primaryKey
          .columnsAndSequence()
          .forEach(key -> roles.put(key.fieldId(), Property.SEQUENCE_COLUMN.toString()));
      primaryKey
          .columns()
          .forEach(key -> roles.put(key.fieldId(), Property.PRIMARY_KEY.toString()));
    }
    // Iceberg cannot read a manifest whose partition values come from a column that is gone.
    for (PartitionSpec earlier : table.metadata().specs()) {
      for (PartitionField field : earlier.fields()) {
        if (!roles.containsKey(field.sourceId())
            && schema.findField(field.sourceId()) == null
            && table.schema().findField(field.sourceId()) != null
            && LiveFiles.of(table).stream()
                .anyMatch(file -> file.data().specId() == earlier.specId())) {
          throw new IllegalArgumentException(
              "Cannot drop column \"%s\": some files are still partitioned by it. Run CALL winnow.system.compact on the table first"
                  .formatted(table.schema().findColumnName(field.sourceId())));
        }
      }
    }
    roles.forEach(
        (fieldId, role) -> {
          if (schema.findField(fieldId) == null) {
            throw new IllegalArgumentException(
                "Cannot drop column \"%s\": it is in the table's %s, by which the files are arranged. Take it out of that first with ALTER TABLE or, for the primary key, rewrite the table with REPLACE TABLE ... AS SELECT"
                    .formatted(table.schema().findColumnName(fieldId), role));
          }
        });
  }
}
