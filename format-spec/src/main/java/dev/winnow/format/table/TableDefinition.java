package dev.winnow.format.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Layouts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.JsonUtil;

/**
 * What a table is made from. Its field ids are kept, so those of a replacement must lie above all
 * that the table has used: then nothing stored about an old column can apply to a new one.
 */
public record TableDefinition(
    Schema schema, PartitionSpec spec, Layout layout, Map<String, String> properties) {
  /** Starts the names of properties that describe one field, and so outlive a replacement. */
  public static final String FIELD_PROPERTY_PREFIX = "winnow.field.";

  /** Starts the names of properties that hand out ids, and so outlive a replacement. */
  private static final String COUNTER_PROPERTY_PREFIX = "winnow.last-";

  /** The highest field id from before the last replacement. */
  static final String LAST_REPLACED_FIELD_ID = COUNTER_PROPERTY_PREFIX + "replaced-field-id";

  private static final int ICEBERG_VERSION = 3;

  /** Iceberg's four retries are too few for writers that all append at once. */
  static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.METADATA_COMPRESSION, "gzip",
          TableProperties.COMMIT_NUM_RETRIES, "10000",
          TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "5",
          TableProperties.COMMIT_MAX_RETRY_WAIT_MS, "250");

  /** Whether a property has the value that every new table gets. */
  public static boolean isDefault(String property, String value) {
    return value.equals(DEFAULTS.get(property));
  }

  TableMetadata create(String location) {
    return define(
        TableMetadata.buildFromEmpty(ICEBERG_VERSION).assignUUID().setLocation(location),
        spec,
        Map.of());
  }

  /** An empty table of this definition that keeps the history of the old one. */
  TableMetadata replace(TableMetadata old) {
    if (TypeUtil.indexById(schema.asStruct()).keySet().stream()
        .anyMatch(id -> id <= old.lastColumnId())) {
      throw new IllegalArgumentException(
          "A replacement needs field ids above " + old.lastColumnId());
    }
    Set<String> forgotten = new HashSet<>(old.properties().keySet());
    forgotten.removeIf(
        name -> name.startsWith(FIELD_PROPERTY_PREFIX) || name.startsWith(COUNTER_PROPERTY_PREFIX));
    JsonNode renumbered = JsonUtil.parse(PartitionSpecParser.toJson(spec), json -> json);
    int partitionId = old.lastAssignedPartitionId();
    for (JsonNode field : renumbered.required("fields")) {
      ((ObjectNode) field).put("field-id", ++partitionId);
    }
    return define(
        TableMetadata.buildFrom(old)
            .removeRef(SnapshotRef.MAIN_BRANCH)
            .removeProperties(forgotten)
            .setProperties(Map.of(LAST_REPLACED_FIELD_ID, Integer.toString(old.lastColumnId()))),
        PartitionSpecParser.fromJson(schema, renumbered),
        old.properties());
  }

  private TableMetadata define(
      TableMetadata.Builder table, PartitionSpec partitioning, Map<String, String> old) {
    Map<String, String> stored = new HashMap<>(DEFAULTS);
    stored.putAll(properties);
    stored.put(FormatVersion.PROPERTY, Integer.toString(FormatVersion.CURRENT));
    stored.put(Layouts.PROPERTY, Layouts.append(old, layout));
    return table
        .setCurrentSchema(schema, schema.highestFieldId())
        .setDefaultPartitionSpec(partitioning)
        .setDefaultSortOrder(SortOrder.unsorted())
        .setProperties(stored)
        .build();
  }
}
