package dev.winnow.spark.ddl;

import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.generated.Formula;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.types.SparkTypes;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** What CREATE TABLE and ALTER TABLE may do with generated columns, and how they are shown. */
public final class GeneratedColumns {
  /** Before the name of one of Spark's settings, it declares the columns under another value. */
  private static final String PREFIX = "generated.";

  private GeneratedColumns() {}

  /** The expression of each generated column, by its name. */
  public static Map<String, String> expressions(TableInfo table) {
    Map<String, String> expressions = new LinkedHashMap<>();
    Arrays.stream(table.columns())
        .filter(column -> column.generationExpression() != null)
        .forEach(column -> expressions.put(column.name(), column.generationExpression()));
    return expressions;
  }

  public static Map<String, String> expressions(TableVersion table) {
    Map<String, String> expressions = new LinkedHashMap<>();
    for (GeneratedColumn column : GeneratedColumn.of(table)) {
      expressions.put(
          table.schema().findColumnName(column.fieldId()),
          StoredTerms.sql(column.expression(), table.schema()));
    }
    return expressions;
  }

  /** The properties that declare the columns under the same settings in any session. */
  public static Map<String, String> settings(TableVersion table) {
    Map<String, String> properties = new TreeMap<>();
    for (GeneratedColumn column : GeneratedColumn.of(table)) {
      column.expression().settings().forEach((name, value) -> properties.put(PREFIX + name, value));
    }
    return properties;
  }

  static boolean isSetting(String property) {
    return property.startsWith(PREFIX + "spark.");
  }

  /**
   * Checks a new table's expressions and stores them.
   *
   * @param given the user's properties, from which the settings are taken away
   */
  static void define(
      Map<String, String> expressions,
      Schema schema,
      Map<String, String> given,
      Map<String, String> stored) {
    if (expressions.isEmpty()) {
      return;
    }
    Map<String, String> settings = StoredTerms.currentSettings();
    given.forEach(
        (name, value) -> {
          if (isSetting(name)) {
            settings.put(setting(name), value.strip());
          }
        });
    given.keySet().removeIf(GeneratedColumns::isSetting);
    StructType columns = SparkTypes.toSpark(schema.asStruct(), stored);
    expressions.forEach(
        (name, sql) -> {
          Formula.of(columns.apply(name), sql, settings, columns)
              .requireUsable(expressions.keySet());
          StoredTerm expression = StoredTerms.expression(sql, schema, settings);
          GeneratedColumn.declared(schema.asStruct().field(name).fieldId(), expression, schema)
              .addTo(stored);
        });
  }

  private static String setting(String property) {
    String name = property.substring(PREFIX.length());
    if (!SQLConf.get().isModifiable(name)) {
      throw new IllegalArgumentException(
          "The property '%s' names no setting of a Spark session; use one such as '%s'"
              .formatted(property, PREFIX + SQLConf.SESSION_LOCAL_TIMEZONE().key()));
    }
    return name;
  }

  /** Refuses a new schema under which the stored values would no longer be the generated ones. */
  static void requireKept(TableVersion table, Schema schema, Map<String, String> properties) {
    for (GeneratedColumn column : GeneratedColumn.of(table)) {
      if (schema.findField(column.fieldId()) == null) {
        continue;
      }
      Formula old = Formula.of(column, table.schema(), SparkTypes.toSpark(table));
      StructType columns = SparkTypes.toSpark(schema.asStruct(), properties);
      for (int input : column.expression().fieldIds()) {
        if (schema.findField(input) == null) {
          throw new IllegalArgumentException(
              "Cannot drop column \"%s\": the generated column \"%s\" is computed from it as %s. Drop that one first"
                  .formatted(table.schema().findColumnName(input), old.name(), old.sql()));
        }
      }
      if (columns
          .apply(schema.findColumnName(column.fieldId()))
          .getCurrentDefaultValue()
          .isDefined()) {
        throw new IllegalArgumentException(
            "Column \"%s\" is generated as %s, and so cannot have a DEFAULT"
                .formatted(old.name(), old.sql()));
      }
      if (!GeneratedColumn.of(schema, properties).contains(column)
          || !keepsMeaning(old, column, schema, columns)) {
        throw new IllegalArgumentException(
            "Cannot make this change: from %s, the generated column \"%s\" holds the values of %s, which might then be others. Drop the generated column first, or rewrite the table with REPLACE TABLE"
                .formatted(
                    old.inputs().stream()
                        .map(name -> '"' + name + '"')
                        .collect(Collectors.joining(", ")),
                    old.name(),
                    old.sql()));
      }
    }
  }

  private static boolean keepsMeaning(
      Formula old, GeneratedColumn column, Schema schema, StructType columns) {
    try {
      return old.means(Formula.of(column, schema, columns));
    } catch (Exception noLongerResolves) {
      return false;
    }
  }
}
