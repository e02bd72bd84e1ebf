package dev.winnow.examples;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Keeps a copy of a database's table from its log of changes, which may come late or twice. */
public final class ChangeFeed {
  private ChangeFeed() {}

  public static void main(String[] arguments) throws IOException {
    LocalSpark.run((spark, folder) -> run(spark));
  }

  private static void run(SparkSession spark) {
    // Of two rows with one id, the one from later in the log wins.
    spark.sql(
        """
        CREATE TABLE winnow.db.accounts (id BIGINT PRIMARY KEY, email STRING, log_position BIGINT)
        USING winnow TBLPROPERTIES ('sequence_column' = 'log_position', 'bucket_count' = '4')""");

    apply(
        spark,
        """
        (1, 'ada@example.com', 1, 'insert'),
        (2, 'bo@example.com',  2, 'insert'),
        (3, 'cy@example.com',  3, 'insert')""");
    apply(
        spark,
        """
        (1, 'ada@example.org', 6, 'update'),
        (2, NULL,              7, 'delete'),
        (4, 'di@example.com',  8, 'insert')""");
    // Two late changes and a repeated one: Ada keeps her new address, and Bo stays deleted.
    apply(
        spark,
        """
        (1, 'ada@example.net', 4, 'update'),
        (2, 'bo@example.net',  5, 'update'),
        (4, 'di@example.com',  8, 'insert')""");

    spark.sql("SELECT * FROM winnow.db.accounts ORDER BY id").show();
  }

  /** The inserts, updates and deletes of a batch are one commit, and need no MERGE. */
  private static void apply(SparkSession spark, String changes) {
    spark
        .sql("SELECT * FROM VALUES " + changes + " AS changes (id, email, log_position, op)")
        .write()
        .format("winnow")
        .option("delete_when", "op = 'delete'")
        .insertInto("winnow.db.accounts");
  }
}
