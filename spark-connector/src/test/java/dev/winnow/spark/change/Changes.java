package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import dev.winnow.spark.scan.WinnowScan;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.util.QueryExecutionListener;

/** What the tests of changes share. */
final class Changes {
  private Changes() {}

  static String table(String columns, String clauses, String rows) {
    String table = Tables.create("(%s) USING winnow %s".formatted(columns, clauses));
    sql("INSERT INTO %s %s", table, rows);
    return table;
  }

  /** The names in the data folder, committed or not. */
  static Set<String> dataFiles(String table) {
    return Set.of(location(table).resolve("data").toFile().list());
  }

  /** The rows that the queries of a body decoded. */
  static long rowsRead(Runnable body) {
    AtomicLong rows = new AtomicLong();
    QueryExecutionListener listener =
        new QueryExecutionListener() {
          @Override
          public void onSuccess(String name, QueryExecution query, long nanos) {
            for (LogicalPlan leaf : asJava(query.optimizedPlan().collectLeaves())) {
              if (leaf instanceof DataSourceV2ScanRelation relation
                  && relation.scan() instanceof WinnowScan scan) {
                scan.runs().forEach(run -> rows.addAndGet(run.counters().get().read().rows()));
              }
            }
          }

          @Override
          public void onFailure(String name, QueryExecution query, Exception failure) {}
        };
    SharedSpark.drainEvents();
    spark().listenerManager().register(listener);
    body.run();
    SharedSpark.drainEvents();
    spark().listenerManager().unregister(listener);
    return rows.get();
  }
}
