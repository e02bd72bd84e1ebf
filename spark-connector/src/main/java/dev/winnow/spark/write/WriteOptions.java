package dev.winnow.spark.write;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.ddl.Spelling;
import dev.winnow.writer.commit.Transaction;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The options of a write that jobs bring from Parquet and Delta. Names are in any letter case.
 *
 * @param dynamicOverwrite absent if the session's setting decides
 */
public record WriteOptions(
    @Nullable Boolean dynamicOverwrite,
    @Nullable String replaceWhere,
    boolean mergeSchema,
    boolean overwriteSchema,
    @Nullable Transaction transaction,
    @Nullable String userMetadata,
    @Nullable String deleteWhen) {
  public static final String OVERWRITE_MODE = "partitionOverwriteMode";
  public static final String REPLACE_WHERE = "replaceWhere";
  public static final String MERGE_SCHEMA = "mergeSchema";
  public static final String DELETE_WHEN = "delete_when";
  private static final String OVERWRITE_SCHEMA = "overwriteSchema";
  public static final String APPLICATION = "txnAppId";
  public static final String VERSION = "txnVersion";
  private static final String USER_METADATA = "userMetadata";

  private static final List<String> NAMES =
      List.of(
          OVERWRITE_MODE,
          REPLACE_WHERE,
          MERGE_SCHEMA,
          OVERWRITE_SCHEMA,
          APPLICATION,
          VERSION,
          USER_METADATA,
          DELETE_WHEN);

  /** Reads the options above. Others are ignored, unless they look like a slip for one of them. */
  public static WriteOptions of(Map<String, String> given) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(given);
    options.asCaseSensitiveMap().keySet().forEach(WriteOptions::refuseNearMiss);
    String replaceWhere = options.get(REPLACE_WHERE);
    Boolean dynamic = choice(options, OVERWRITE_MODE, "dynamic", "static");
    if (replaceWhere != null && replaceWhere.isBlank()) {
      throw new IllegalArgumentException(
          REPLACE_WHERE
              + " is empty; give a condition, or leave it out to overwrite the whole table");
    }
    if (replaceWhere != null && Boolean.TRUE.equals(dynamic)) {
      throw new IllegalArgumentException(
          REPLACE_WHERE
              + " and "
              + OVERWRITE_MODE
              + "=dynamic both name the rows to replace; give one");
    }
    return new WriteOptions(
        dynamic,
        replaceWhere,
        Boolean.TRUE.equals(choice(options, MERGE_SCHEMA, "true", "false")),
        Boolean.TRUE.equals(choice(options, OVERWRITE_SCHEMA, "true", "false")),
        transaction(options.get(APPLICATION), options.get(VERSION)),
        options.get(USER_METADATA),
        options.get(DELETE_WHEN));
  }

  /** Whether an overwrite of a partitioned table replaces only the partitions that it writes. */
  public boolean isDynamic() {
    return dynamicOverwrite != null
        ? dynamicOverwrite
        : replaceWhere == null
            && SQLConf.get()
                .getConfString(SQLConf.PARTITION_OVERWRITE_MODE().key())
                .equalsIgnoreCase("dynamic");
  }

  /** Whether this is a retry of a transaction that the table holds already. */
  public boolean isCommittedIn(TableVersion table) {
    return transaction != null && transaction.isIn(table);
  }

  /** Which of two words an option is; null if it is not given. */
  public static @Nullable Boolean choice(
      CaseInsensitiveStringMap options, String name, String yes, String no) {
    String value = options.get(name);
    if (value == null) {
      return null;
    }
    if (!value.strip().equalsIgnoreCase(yes) && !value.strip().equalsIgnoreCase(no)) {
      throw new IllegalArgumentException(
          "%s is \"%s\"; use %s or %s".formatted(name, value, yes, no));
    }
    return value.strip().equalsIgnoreCase(yes);
  }

  private static @Nullable Transaction transaction(
      @Nullable String application, @Nullable String version) {
    if (application == null && version == null) {
      return null;
    }
    if (application == null || application.isBlank() || version == null) {
      throw new IllegalArgumentException(
          APPLICATION + " and " + VERSION + " work together; give both");
    }
    try {
      return new Transaction(application, Long.parseLong(version.strip()));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "%s is \"%s\"; use a whole number that grows with each write".formatted(VERSION, version),
          e);
    }
  }

  private static void refuseNearMiss(String given) {
    // The prefix is dropped because people copy the name of the session's setting.
    String meant = Spelling.nearest(given.replaceFirst("^spark\\..*\\.", ""), NAMES);
    if (meant != null && !meant.equalsIgnoreCase(given)) {
      throw new IllegalArgumentException(
          "There is no write option \"%s\"; did you mean \"%s\"?".formatted(given, meant));
    }
  }
}
