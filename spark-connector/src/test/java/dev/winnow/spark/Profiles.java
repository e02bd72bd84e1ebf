package dev.winnow.spark;

import dev.winnow.spark.ddl.SqlText;
import java.util.List;
import org.apache.spark.sql.Row;

/** What a query's profile says of its work. */
public final class Profiles {
  private Profiles() {}

  public static List<Row> steps(String query) {
    return SharedSpark.sql("CALL winnow.system.profile(query => %s)", SqlText.string(query));
  }

  /** The last step of the last scan. */
  public static Row readStep(String query) {
    List<Row> steps = steps(query);
    return steps.get(steps.size() - 1);
  }

  public static long rowsRead(String query) {
    return steps(query).stream()
        .filter(step -> step.getAs("step").equals("read"))
        .mapToLong(step -> step.<Long>getAs("rows"))
        .sum();
  }
}
