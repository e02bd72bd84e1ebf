package dev.winnow.spark.stream;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.stream.AppendLog;
import dev.winnow.reader.stream.BatchLimit;
import dev.winnow.reader.stream.StreamPosition;
import dev.winnow.spark.catalog.TimeTravel;
import dev.winnow.spark.ddl.Spelling;
import dev.winnow.spark.write.WriteOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.iceberg.Snapshot;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The options of a streaming read, in any letter case.
 *
 * @param startingVersion a snapshot id or {@code latest}; null to start with all the table's rows
 */
record StreamOptions(
    BatchLimit limit,
    boolean skipsChanges,
    boolean skipsExpired,
    @Nullable String startingVersion) {
  private static final String MAX_FILES = "maxFilesPerTrigger";
  private static final String MAX_ROWS = "maxRowsPerTrigger";
  private static final String MAX_BYTES = "maxBytesPerTrigger";
  private static final String STARTING_VERSION = "startingVersion";
  private static final long DEFAULT_MAX_FILES = 1000;
  private static final List<String> NAMES =
      List.of(
          MAX_FILES,
          MAX_ROWS,
          MAX_BYTES,
          STARTING_VERSION,
          AppendLog.SKIP_CHANGES,
          AppendLog.SKIP_EXPIRED);

  /** Options of other sources, which would silently start or go on in another way here. */
  private static final Map<String, String> INSTEAD =
      Map.of(
          "startingTimestamp",
          STARTING_VERSION,
          "stream-from-timestamp",
          STARTING_VERSION,
          "ignoreChanges",
          AppendLog.SKIP_CHANGES,
          "ignoreDeletes",
          AppendLog.SKIP_CHANGES);

  static StreamOptions of(CaseInsensitiveStringMap options) {
    for (String given : options.asCaseSensitiveMap().keySet()) {
      String foreign = Spelling.nearest(given, INSTEAD.keySet());
      String meant = foreign != null ? INSTEAD.get(foreign) : Spelling.nearest(given, NAMES);
      if (meant != null && !meant.equalsIgnoreCase(given)) {
        throw new IllegalArgumentException(
            "There is no stream option \"%s\"; did you mean \"%s\"?".formatted(given, meant));
      }
    }
    return new StreamOptions(
        new BatchLimit(
            positive(options, MAX_FILES, Long::parseLong, DEFAULT_MAX_FILES),
            positive(options, MAX_ROWS, Long::parseLong, Long.MAX_VALUE),
            positive(
                options,
                MAX_BYTES,
                text -> JavaUtils.byteStringAsBytes(text.replace(" ", "")),
                Long.MAX_VALUE)),
        Boolean.TRUE.equals(WriteOptions.choice(options, AppendLog.SKIP_CHANGES, "true", "false")),
        Boolean.TRUE.equals(WriteOptions.choice(options, AppendLog.SKIP_EXPIRED, "true", "false")),
        options.get(STARTING_VERSION));
  }

  StreamPosition start(TableVersion table) {
    if (startingVersion == null) {
      return StreamPosition.atStart(table);
    } else if (startingVersion.strip().equalsIgnoreCase("latest")) {
      return StreamPosition.atEnd(table);
    }
    Snapshot first = TimeTravel.toVersion(startingVersion).apply(table).snapshot();
    return StreamPosition.before(table, Objects.requireNonNull(first).snapshotId());
  }

  private static long positive(
      CaseInsensitiveStringMap options,
      String name,
      ToLongFunction<String> parser,
      long otherwise) {
    String text = options.get(name);
    long value;
    try {
      value = text == null ? otherwise : parser.applyAsLong(text.strip());
    } catch (IllegalArgumentException e) {
      value = 0;
    }
    if (value < 1) {
      throw new IllegalArgumentException(
          "%s is \"%s\"; use a whole number from 1 up".formatted(name, text));
    }
    return value;
  }
}
