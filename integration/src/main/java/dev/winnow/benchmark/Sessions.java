package dev.winnow.benchmark;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** One session for each engine over one Spark context, so that none pays for another's rules. */
final class Sessions {
  private Sessions() {}

  static SparkSession create(Path folder, Map<String, String> settings, String... extensions) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master(System.getProperty("spark.master", "local[2]"))
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.warehouse.dir", folder.resolveSibling("spark").toString())
            .config("spark.sql.shuffle.partitions", "8")
            .config("spark.sql.session.timeZone", "UTC")
            // Spark's default, INT96, has no statistics to prune by.
            .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    for (String extension : extensions) {
      builder.withExtensions(instantiate(extension));
    }
    SparkSession session = builder.create();
    // Set late: the first builder's settings become the defaults of every later session.
    settings.forEach(session.conf()::set);
    return session;
  }

  @SuppressWarnings("unchecked")
  private static Function1<SparkSessionExtensions, BoxedUnit> instantiate(String extension) {
    try {
      return (Function1<SparkSessionExtensions, BoxedUnit>)
          Class.forName(extension).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot load " + extension, e);
    }
  }
}
