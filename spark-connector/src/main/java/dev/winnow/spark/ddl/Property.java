package dev.winnow.spark.ddl;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table properties that Winnow knows, each of which is also a write option. */
public enum Property {
  DISTRIBUTION_KEY,
  BUCKET_COUNT,
  CLUSTERING_KEY,
  SEGMENT_KEY,
  ORIENTATION,
  INDEX_GRANULARITY,
  BITMAP_COLUMNS,
  DICTIONARY_ENCODING_COLUMNS,

  TARGET_FILE_SIZE,
  COMPRESSION,
  AUTO_COMPACT,
  PRIMARY_KEY,
  ON_CONFLICT,
  SEQUENCE_COLUMN,
  TOMBSTONE_RETENTION;

  private static final String SEGMENT_KEY_ALIAS = "event_time_column";

  private static final List<String> OPTIONS = List.of("versionAsOf", "timestampAsOf");

  private static final List<String> NAMES =
      Stream.concat(Arrays.stream(values()).map(Property::toString), Stream.of(SEGMENT_KEY_ALIAS))
          .toList();

  /** The property of a name in any letter case; null for an unrelated name. Refuses a near miss. */
  static @Nullable Property named(String name) {
    String lower = name.strip().toLowerCase(Locale.ROOT);
    if (NAMES.contains(lower)) {
      return lower.equals(SEGMENT_KEY_ALIAS)
          ? SEGMENT_KEY
          : valueOf(lower.toUpperCase(Locale.ROOT));
    }
    refuseNearMiss(name, NAMES);
    return null;
  }

  /** Refuses a read or write option that is nearly, but not quite, one of Winnow's. */
  public static void checkOptionNames(Set<String> options) {
    for (String name : options) {
      if (OPTIONS.stream().noneMatch(name::equalsIgnoreCase) && named(name) == null) {
        refuseNearMiss(name, OPTIONS);
      }
    }
  }

  private static void refuseNearMiss(String name, List<String> known) {
    String meant = Spelling.nearest(name, known);
    if (meant != null) {
      throw new IllegalArgumentException(
          "Unknown property or option '" + name + "'; did you mean '" + meant + "'?");
    }
  }

  /** Whether the property is part of a layout, and so decides how files are arranged. */
  boolean isLayout() {
    return compareTo(INDEX_GRANULARITY) <= 0;
  }

  public static UnsupportedOperationException fixedPrimaryKey() {
    return new UnsupportedOperationException(
        "primary_key: a table's primary key cannot change, and cannot be added or dropped; rewrite the table with REPLACE TABLE ... AS SELECT");
  }

  IllegalArgumentException mistake(String problem, Object... arguments) {
    return new IllegalArgumentException(this + ": " + problem.formatted(arguments));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
