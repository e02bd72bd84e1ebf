package dev.winnow.writer.verify;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong with a table.
 *
 * @param location of the file at fault, if there is one
 */
public record Problem(Check check, @Nullable String location, String detail)
    implements Serializable {
  /** What was being checked. */
  public enum Check {
    METADATA,
    CHECKSUM,
    BOUNDS,
    ORDER,
    BUCKET,
    KEY,
    INDEX,
    GENERATED
  }

  /** A fault that reading a file has thrown. */
  public static Problem of(Check check, @Nullable String location, RuntimeException fault) {
    return new Problem(
        check, location, Objects.requireNonNullElse(fault.getMessage(), fault.toString()));
  }
}
