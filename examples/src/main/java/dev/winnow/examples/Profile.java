package dev.winnow.examples;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Asks Winnow's {@code profile} procedure how much work a query takes. */
final class Profile {
  private Profile() {}

  /** The rows that a query of one table decodes. */
  static long rowsRead(SparkSession spark, String query) {
    return spark
        .sql("CALL winnow.system.profile(query => :query)", Map.<String, Object>of("query", query))
        .where("step = 'read'")
        .first()
        .<Long>getAs("rows");
  }
}
