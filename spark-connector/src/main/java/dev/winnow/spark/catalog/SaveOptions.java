package dev.winnow.spark.catalog;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.generated.Formula;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.write.WriteOptions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.SupportsV1OverwriteWithSaveAsTable;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Decides what {@code mode("overwrite")} does to a table that exists. */
final class SaveOptions {
  private SaveOptions() {}

  /** Whether a write that Spark planned as a REPLACE means to overwrite only rows. */
  static boolean keepsTable(
      TableVersion table, TableDeclaration declared, CaseInsensitiveStringMap given) {
    if (overwritesSchema(table, given)) {
      return false;
    }
    WriteOptions options = WriteOptions.of(given.asCaseSensitiveMap());
    if (namesRows(table, options) || options.transaction() != null) {
      return true;
    }
    // Spark marks a saveAsTable that names the format. One that does not passes its default format.
    String provider =
        declared.properties().getOrDefault(TableCatalog.PROP_PROVIDER, WinnowTable.PROVIDER);
    if (!given.containsKey(SupportsV1OverwriteWithSaveAsTable.OPTION_NAME)
        && WinnowTable.isProvider(provider)) {
      return false;
    }
    // A nightly saveAsTable must not cost a table its layout and its indexes.
    return (options.isDynamic() && table.metadata().spec().isPartitioned())
        || options.mergeSchema()
        || (hasColumns(table, declared.columns()) && declared.layoutConflict(table) == null);
  }

  /** Whether rows have the table's columns, with or without the generated ones. */
  private static boolean hasColumns(TableVersion table, StructType rows) {
    Map<String, String> given = columnTypes(rows);
    Map<String, String> stored = columnTypes(SparkTypes.toSpark(table));
    Formula.allOf(table).stream()
        .map(generated -> generated.name().toLowerCase(Locale.ROOT))
        .filter(name -> !given.containsKey(name))
        .forEach(stored::remove);
    return stored.equals(given);
  }

  /** Whether the write asks for a new schema. Refuses that for a write that keeps some rows. */
  static boolean overwritesSchema(TableVersion table, CaseInsensitiveStringMap given) {
    WriteOptions options = WriteOptions.of(given.asCaseSensitiveMap());
    if (options.overwriteSchema()
        && (namesRows(table, options)
            || (options.isDynamic() && table.metadata().spec().isPartitioned()))) {
      throw new IllegalArgumentException(
          "overwriteSchema replaces every row, so it cannot go with replaceWhere or a dynamic partitionOverwriteMode");
    }
    return options.overwriteSchema() && !options.isCommittedIn(table);
  }

  private static boolean namesRows(TableVersion table, WriteOptions options) {
    return options.replaceWhere() != null
        || (Boolean.TRUE.equals(options.dynamicOverwrite())
            && table.metadata().spec().isPartitioned());
  }

  private static Map<String, String> columnTypes(StructType columns) {
    return Arrays.stream(columns.fields())
        .collect(
            Collectors.toMap(
                field -> field.name().toLowerCase(Locale.ROOT),
                field ->
                    field.dataType() instanceof StringType
                        ? "string"
                        : field.dataType().catalogString(),
                (first, second) -> first));
  }
}
