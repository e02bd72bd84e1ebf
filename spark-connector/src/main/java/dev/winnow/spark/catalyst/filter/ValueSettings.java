package dev.winnow.spark.catalyst.filter;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/** The settings that Spark's expressions look up as they run, and so do not show in their trees. */
public final class ValueSettings {
  private static final Pattern NAMES =
      Pattern.compile(
          "spark\\.sql\\.(legacy\\.|icu\\.|json|csv\\.|variant\\.|mapKeyDedupPolicy|binaryOutputStyle|columnNameOfCorruptRecord)");

  private ValueSettings() {}

  /** Those that are set at present, in name order. */
  public static Map<String, String> current() {
    Map<String, String> set = new TreeMap<>();
    CollectionConverters.asJava(SQLConf.get().getAllConfs())
        .forEach(
            (name, value) -> {
              if (NAMES.matcher(name).lookingAt()) {
                set.put(name, value);
              }
            });
    return set;
  }
}
