package dev.winnow.spark.ddl;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;

/** ALTER TABLE's SET and UNSET TBLPROPERTIES. */
final class PropertyChanges {
  /** Iceberg would put files where Winnow does not look, or in a form that it does not read. */
  private static final Set<String> FIXED =
      Set.of(
          TableProperties.METADATA_COMPRESSION,
          TableProperties.WRITE_METADATA_LOCATION,
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.DEFAULT_FILE_FORMAT,
          TableProperties.ENCRYPTION_TABLE_KEY);

  private PropertyChanges() {}

  /** Refuses a name that is neither a known property nor free for users' own purposes. */
  static void requireSettable(String name) {
    if (GeneratedColumns.isSetting(name)) {
      throw new IllegalArgumentException(
          "'%s' can be given only in a statement that declares generated columns; leave it out, or use REPLACE TABLE"
              .formatted(name));
    }
    if (name.startsWith("fs.")) {
      throw new IllegalArgumentException(
          "'"
              + name
              + "' would be stored in the table for all its readers to see; set it on the Spark session instead");
    }
    PropertyText.STORED_NAMES.forEach(
        (property, storedName) -> {
          if (name.equals(storedName)) {
            throw new IllegalArgumentException("Set '" + property + "' instead of '" + name + "'");
          }
        });
    if (name.startsWith(PropertyText.RESERVED_PREFIX)
        || FIXED.contains(name)
        || TableProperties.RESERVED_PROPERTIES.contains(name)) {
      String meant = name.substring(name.indexOf('.') + 1);
      throw new IllegalArgumentException(
          "The property '"
              + name
              + "' is Winnow's own to set; "
              + (Property.named(meant) != null ? "did you mean '" + meant + "'?" : "leave it out"));
    }
  }

  /** Applies the changes among the given ones that concern properties. */
  static void apply(TableVersion table, List<TableChange> changes, Map<String, String> stored) {
    Map<String, String> set = new HashMap<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty property) {
        set.put(property.property(), property.value());
      } else if (change instanceof TableChange.RemoveProperty property) {
        unset(property.property(), stored);
      }
    }
    if (set.containsKey(TableCatalog.PROP_LOCATION)) {
      throw new UnsupportedOperationException(
          "A Winnow table cannot move, as its metadata holds absolute paths; copy it with CREATE TABLE ... LOCATION ... AS SELECT");
    }
    Declared declared = new Declared(table.schema(), stored);
    Map<String, String> unrelated = declared.addAll(set);
    KeyProperties.requireUnchanged(
        table,
        declared
            .settings()
            .getOrDefault(PrimaryKey.COLUMNS, stored.getOrDefault(PrimaryKey.COLUMNS, "")));

    unrelated.keySet().forEach(PropertyChanges::requireSettable);
    stored.putAll(unrelated);
    stored.putAll(declared.settings());

    PropertyUtil.validateCommitProperties(stored);
  }

  private static void unset(String name, Map<String, String> stored) {
    Property property = Property.named(name);
    if (property == null) {
      requireSettable(name);
      stored.remove(name);

    } else if (PropertyText.STORED_NAMES.containsKey(property)) {
      stored.remove(PropertyText.STORED_NAMES.get(property));
    }
  }
}
