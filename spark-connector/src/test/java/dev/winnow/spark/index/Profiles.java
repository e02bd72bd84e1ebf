package dev.winnow.spark.index;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.ddl.SqlText;

/** What a query's profile says of its work. */
public final class Profiles {
  private Profiles() {}

  public static long rowsRead(String query) {
    return SharedSpark.sql("CALL winnow.system.profile(query => %s)", SqlText.string(query))
        .stream()
        .filter(step -> step.getAs("step").equals("read"))
        .mapToLong(step -> step.<Long>getAs("rows"))
        .sum();
  }
}
