package dev.winnow.spark.catalog;

import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import scala.Option;
import scala.collection.immutable.Map$;

/**
 * Throws what Spark throws for a Parquet path, because jobs catch that to tell their first run from
 * later ones. The return type only lets a caller write {@code throw}.
 */
final class PathErrors {
  private PathErrors() {}

  static RuntimeException noTableToLoad(String location) {
    return raise("PATH_NOT_FOUND", "There is no Winnow table at " + location);
  }

  static RuntimeException noTableToQuery(String location) {
    return raise("TABLE_OR_VIEW_NOT_FOUND", "There is no Winnow table at " + location);
  }

  static RuntimeException tableExists(String location) {
    return raise(
        "PATH_ALREADY_EXISTS",
        "A table already exists at "
            + location
            + "; write with the mode append, overwrite or ignore");
  }

  private static RuntimeException raise(String condition, String message) {
    return ExceptionUtils.asRuntimeException(
        new AnalysisException(
            "[" + condition + "] " + message,
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.apply(condition),
            Map$.MODULE$.empty(),
            new QueryContext[0],
            Option.empty(),
            Option.empty()));
  }
}
