package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.ddl.Partitioning;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.ddl.TableDeclaration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/**
 * The parts of CREATE and REPLACE TABLE that Spark cannot parse or tell apart: INDEX and PRIMARY
 * KEY among the columns, CLUSTER BY beside partitions or buckets, and Iceberg's {@code bucket}.
 * Each is rewritten into a form that reaches the catalog.
 */
final class CreateTableClauses implements Syntax {
  /** Replaces a range of the SQL. */
  private record Edit(int start, int end, String text) {}

  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    String rewritten = rewrite(statement);
    return rewritten == null ? null : spark.apply(rewritten);
  }

  /** Null if the statement makes no Winnow table, or has none of these parts. */
  static @Nullable String rewrite(SqlTokens statement) {
    String sql = statement.sql();
    if (!statement.accept("CREATE", "TABLE")
        && !statement.accept("CREATE", "EXTERNAL", "TABLE")
        && !statement.accept("REPLACE", "TABLE")
        && !statement.accept("CREATE", "OR", "REPLACE", "TABLE")) {
      return null;
    }
    statement.accept("IF", "NOT", "EXISTS");
    boolean isComputedName = statement.accept("IDENTIFIER");
    if (isComputedName && statement.sees("(")) {
      statement.skip();
    }
    List<String> name = isComputedName ? List.of("identifier") : statement.dottedName();
    List<Edit> edits = new ArrayList<>();
    try {
      Map<String, String> properties =
          statement.sees("(") ? cutElements(statement, edits) : Map.of();
      String provider = statement.accept("USING") ? String.join(".", statement.dottedName()) : null;
      int clausesStart = statement.offset();
      rewriteClauses(
          statement.until("AS", "SELECT", "WITH", "FROM", "VALUES"),
          clausesStart,
          properties,
          edits);
      if (edits.isEmpty()
          || name.isEmpty()
          || !(WinnowTable.isProvider(provider) || TableName.of(name).becomesWinnow(provider))) {
        return null;
      }
    } catch (IllegalArgumentException unbalanced) {
      // Spark's parser says better what is wrong.
      return null;
    }
    StringBuilder rewritten = new StringBuilder(sql);
    edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end).reversed());
    edits.forEach(edit -> rewritten.replace(edit.start(), edit.end(), edit.text()));
    return rewritten.toString();
  }

  /** Takes indexes and the primary key out of the column list, and returns them as properties. */
  private static Map<String, String> cutElements(SqlTokens statement, List<Edit> edits) {
    int start = statement.offset();
    List<SqlTokens> elements = statement.list();
    List<String> indexes = new ArrayList<>();
    List<String> others = new ArrayList<>();
    Map<String, String> properties = new HashMap<>();
    for (SqlTokens element : elements) {
      KeyClause key = KeyClause.parse(element.copy());
      if (key == null) {
        (isIndex(element.copy()) ? indexes : others).add(element.text());
      } else if (properties.put(key.property(), key.columns()) != null) {
        throw element.expected("only one PRIMARY KEY");
      } else if (!key.rest().isEmpty()) {
        others.add(key.rest());
      }
    }
    if (!indexes.isEmpty()) {
      properties.put(TableDeclaration.INLINE_INDEXES, String.join(", ", indexes));
    }
    if (!properties.isEmpty()) {
      SqlTokens last = elements.get(elements.size() - 1);
      // Before AS SELECT, the list may hold no column at all.
      edits.add(
          others.isEmpty()
              ? new Edit(start, statement.offset(), " ")
              : new Edit(
                  elements.get(0).offset(),
                  last.offset() + last.text().length(),
                  String.join(", ", others)));
    }
    return properties;
  }

  /** A column may be called "index" too, but then no TYPE and kind follow. */
  private static boolean isIndex(SqlTokens element) {
    if (!element.accept("INDEX") || !element.seesName()) {
      return false;
    }
    element.name();
    if (element.atEnd() || element.sees("<")) {
      return false;
    }
    element.skip();
    element.until("TYPE");
    return element.accept("TYPE") && element.seesName();
  }

  private static void rewriteClauses(
      SqlTokens clauses, int start, Map<String, String> properties, List<Edit> edits) {
    int partitionsEnd = -1;
    int propertiesStart = -1;
    Edit clusterBy = null;
    boolean hasBuckets = false;
    while (!clauses.atEnd()) {
      int at = clauses.offset();
      if (clauses.accept("PARTITIONED", "BY")) {
        for (SqlTokens transform : clauses.list()) {
          partitionsEnd = transform.offset() + transform.text().length();
          if (transform.sees("bucket", "(")) {
            edits.add(
                new Edit(
                    transform.offset(),
                    transform.offset() + "bucket".length(),
                    Partitioning.ICEBERG_BUCKET));
          }
        }
      } else if (clauses.accept("CLUSTER", "BY")) {
        String columns =
            clauses.list().stream().map(SqlTokens::text).collect(Collectors.joining(", "));
        clusterBy = new Edit(at, clauses.offset(), "cluster_by(" + columns + ")");
      } else if (clauses.accept("TBLPROPERTIES")) {
        propertiesStart = clauses.offset() + 1;
      } else {
        hasBuckets |= clauses.sees("CLUSTERED");
        clauses.skip();
      }
    }
    if (clusterBy != null && partitionsEnd >= 0) {
      edits.add(new Edit(clusterBy.start(), clusterBy.end(), ""));
      edits.add(new Edit(partitionsEnd, partitionsEnd, ", " + clusterBy.text()));
    } else if (clusterBy != null && hasBuckets) {
      edits.add(
          new Edit(
              clusterBy.start(), clusterBy.end(), "PARTITIONED BY (" + clusterBy.text() + ") "));
    }
    if (!properties.isEmpty()) {
      String property =
          properties.entrySet().stream()
              .map(
                  entry ->
                      SqlText.string(entry.getKey()) + " = " + SqlText.string(entry.getValue()))
              .collect(Collectors.joining(", "));
      edits.add(
          propertiesStart >= 0
              ? new Edit(propertiesStart, propertiesStart, property + ", ")
              : new Edit(start, start, " TBLPROPERTIES (" + property + ") "));
    }
  }
}
