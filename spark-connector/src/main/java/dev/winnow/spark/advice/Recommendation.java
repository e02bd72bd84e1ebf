package dev.winnow.spark.advice;

import dev.winnow.spark.ddl.SqlText;
import org.jspecify.annotations.Nullable;

/** One statement that runs as it is. A note has no figures, and its statement changes nothing. */
public record Recommendation(
    String statement, String reason, @Nullable Long rowsBefore, @Nullable Long rowsAfter) {

  /** The text stays out of the statement, where Spark would put variables into it. */
  static Recommendation note(String title, String reason) {
    return new Recommendation("SELECT " + SqlText.string(title) + " AS note", reason, null, null);
  }
}
