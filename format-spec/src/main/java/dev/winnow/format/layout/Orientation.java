package dev.winnow.format.layout;

import java.util.Arrays;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;

/** The forms in which a table's rows are stored. */
public enum Orientation {
  /** Parquet data files. */
  COLUMN("column"),
  /** Avro data files. */
  ROW("row"),
  /** Parquet data files, each with a copy of its rows in a sidecar. */
  HYBRID("row,column");

  private final String text;

  Orientation(String text) {
    this.text = text;
  }

  /** The orientation that prints as this text, or null. */
  public static @Nullable Orientation named(String text) {
    return Arrays.stream(values()).filter(each -> each.text.equals(text)).findFirst().orElse(null);
  }

  public FileFormat dataFormat() {
    return this == ROW ? FileFormat.AVRO : FileFormat.PARQUET;
  }

  @Override
  public String toString() {
    return text;
  }
}
