package dev.winnow.format.layout;

import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;

/**
 * The name of a data file that Winnow wrote: {@code w<layout>-b<bucket>-<uuid>.parquet} or {@code
 * .avro}.
 */
public record DataFileName(int layoutId, int bucket, UUID unique, FileFormat format) {
  private static final Pattern NAME =
      Pattern.compile(
          "w(0|[1-9]\\d{0,8})-b(0|[1-9]\\d{0,8})-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.(parquet|avro)");

  /** A name that no file has had. The bucket is 0 under a layout with no distribution key. */
  public static DataFileName create(int layoutId, int bucket) {
    return create(layoutId, bucket, FileFormat.PARQUET);
  }

  public static DataFileName create(int layoutId, int bucket, FileFormat format) {
    return new DataFileName(layoutId, bucket, UUID.randomUUID(), format);
  }

  /** Whether a data file that Winnow can read holds rows, and not columns. */
  public static boolean isRowFile(String location) {
    return location.endsWith(".avro");
  }

  /** The name at the end of a location, or null if another engine chose it. */
  public static @Nullable DataFileName parse(String location) {
    Matcher name = NAME.matcher(location).region(location.lastIndexOf('/') + 1, location.length());
    return name.matches()
        ? new DataFileName(
            Integer.parseInt(name.group(1)),
            Integer.parseInt(name.group(2)),
            UUID.fromString(name.group(3)),
            FileFormat.fromString(name.group(4)))
        : null;
  }

  @Override
  public String toString() {
    return format.addExtension("w" + layoutId + "-b" + bucket + "-" + unique);
  }
}
