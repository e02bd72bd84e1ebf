package dev.winnow.spark.types;

import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * The Spark types that fields had before they were widened. Iceberg keeps earlier schemas, but a
 * TINYINT and an INT look the same in them.
 */
public final class TypeHistory {
  private static final String TYPE =
      Pattern.quote(TableDefinition.FIELD_PROPERTY_PREFIX) + "\\d+\\.spark-type";
  private static final String UNTIL = "-until-";
  private static final Pattern EARLIER_TYPE = Pattern.compile("(" + TYPE + ")" + UNTIL + "(\\d+)");

  private TypeHistory() {}

  /** Adds to a table's next properties each type that they change. */
  public static void record(TableMetadata old, Map<String, String> next) {
    old.properties()
        .forEach(
            (name, type) -> {
              if (name.matches(TYPE) && !type.equals(next.get(name))) {
                next.putIfAbsent(name + UNTIL + old.lastSequenceNumber(), type);
              }
            });
  }

  /** A table's properties, with the types that go with the version's schema. */
  static Map<String, String> propertiesAt(TableVersion version) {
    Map<String, String> stored = version.metadata().properties();
    Snapshot snapshot = version.snapshot();
    if (snapshot == null || !version.isTimeTravel()) {
      return stored;
    }
    Map<String, String> past = new HashMap<>(stored);
    stored.keySet().stream()
        .map(EARLIER_TYPE::matcher)
        .filter(name -> name.matches() && lastSequenceNumber(name) >= snapshot.sequenceNumber())
        .sorted(Comparator.comparingLong(TypeHistory::lastSequenceNumber).reversed())
        .forEach(name -> past.put(name.group(1), stored.get(name.group())));
    return past;
  }

  private static long lastSequenceNumber(Matcher name) {
    return Long.parseLong(name.group(2));
  }
}
