package dev.winnow.examples;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Searches log lines by trace id, by word, by part of a word and by time. */
public final class LogSearch {
  private static final List<String> SEARCHES =
      List.of(
          "trace = md5('123456')",
          "has_token(message, '10.0.7.7')",
          "message ILIKE '%outofmemory%'",
          "level = 'ERROR' AND ts >= timestamp_seconds(1772323200 + 400000)");

  private LogSearch() {}

  public static void main(String[] arguments) throws IOException {
    LocalSpark.run((spark, folder) -> run(spark));
  }

  private static void run(SparkSession spark) {
    // With no index declared, ts orders the files and level gets a bitmap.
    spark.sql(
        """
        CREATE TABLE winnow.db.logs (
          ts TIMESTAMP NOT NULL, level STRING, trace STRING, message STRING,
          INDEX traces trace TYPE bloom_filter,
          INDEX words message TYPE token
        ) USING winnow""");
    spark.sql(
        """
        INSERT INTO winnow.db.logs
        SELECT timestamp_seconds(1772323200 + id), if(id % 100000 = 99, 'ERROR', 'INFO'),
               md5(string(id)),
               CASE WHEN id % 100000 = 99 THEN 'worker died of java.lang.OutOfMemoryError'
                    WHEN id % 250000 = 7 THEN 'refused a login from 10.0.7.7'
                    ELSE concat('GET /item/', id % 3000, ' took ', id % 90, ' ms') END
        FROM range(500000)""");
    // An index can come later too. It covers the rows that are there, and rewrites none.
    spark.sql("CREATE INDEX parts ON winnow.db.logs USING ngram (lower(message))");

    for (String search : SEARCHES) {
      String query = "SELECT * FROM winnow.db.logs WHERE " + search;
      System.out.printf(
          "%d found, %d of 500000 rows read: %s%n",
          spark.sql(query).collectAsList().size(), Profile.rowsRead(spark, query), search);
    }
  }
}
