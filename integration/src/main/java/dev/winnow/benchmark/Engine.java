package dev.winnow.benchmark;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A table format in a Spark session of its own, tuned to a workload's layout. */
interface Engine {
  SparkSession spark();

  Path location(Table table);

  /** The statement that makes the table. Stored data is reused only while this is unchanged. */
  String definition(Table table);

  /** Makes an empty table where there are no files. */
  default void create(Table table) {
    spark().sql(definition(table));
  }

  /** Makes a table that an earlier run stored known to the session. */
  default void attach(Table table) {}

  void append(Table table, Dataset<Row> batch);

  /** Applies settings that suit the query, before the clock starts. */
  default void tuneFor(Query query) {}

  /** Drops what the engine has cached of the table. */
  default void forget(Table table) {
    SparkSession.setActiveSession(spark());
    spark().sql("REFRESH TABLE " + reference(table));
  }

  /** What stands for the table in a query. It is called on the clock. */
  String reference(Table table);
}
