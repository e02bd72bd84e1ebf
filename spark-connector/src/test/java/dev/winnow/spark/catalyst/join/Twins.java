package dev.winnow.spark.catalyst.join;

import static dev.winnow.spark.SharedSpark.sql;

import dev.winnow.spark.SharedSpark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Named tables, each in Winnow and in Parquet, which a query writes as <code>{name}</code>. */
final class Twins {
  private final Map<String, String> winnow = new HashMap<>();
  private final Map<String, String> parquet = new HashMap<>();

  /** Loads the query's rows in two writes, so that a bucket has files that overlap. */
  void add(String name, String properties, String query) {
    String reference = SharedSpark.reference(query);
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES (%s) AS SELECT * FROM %s WHERE id %% 3 = 0",
        table, properties, reference);
    sql("INSERT INTO %s SELECT * FROM %s WHERE id %% 3 <> 0", table, reference);
    winnow.put(name, table);
    parquet.put(name, reference);
  }

  /** A table that is the same on both sides. */
  void addForeign(String name, String table) {
    winnow.put(name, table);
    parquet.put(name, table);
  }

  String onWinnow(String query) {
    return on(winnow, query);
  }

  private static String on(Map<String, String> tables, String query) {
    String text = query;
    for (Map.Entry<String, String> table : tables.entrySet()) {
      text = text.replace("{" + table.getKey() + "}", table.getValue());
    }
    return text;
  }

  /** Checks the answer with adaptive execution on and off, and inspects each plan after its run. */
  void check(String query, Consumer<Ran> inspection) {
    Dataset<Row> reference = SharedSpark.spark().sql(on(parquet, query));
    Dataset<Row> expected =
        SharedSpark.spark().createDataFrame(reference.collectAsList(), reference.schema());
    for (String isAdaptive : List.of("true", "false")) {
      SharedSpark.withSettings(
          Map.of("spark.sql.adaptive.enabled", isAdaptive),
          () -> {
            Dataset<Row> actual = SharedSpark.spark().sql(onWinnow(query));
            List<Row> rows = actual.collectAsList();
            Ran ran =
                new Ran(actual.queryExecution().executedPlan(), Boolean.parseBoolean(isAdaptive));
            try {
              SharedSpark.assertSameRows(
                  query, SharedSpark.spark().createDataFrame(rows, actual.schema()), expected);
              inspection.accept(ran);
            } catch (AssertionError e) {
              throw new AssertionError(query + "\n" + e.getMessage() + "\n" + ran.plan(), e);
            }
          });
    }
  }
}
