package dev.winnow.format.io;

import org.jspecify.annotations.Nullable;

/** A file does not hold what was written to it. */
public final class DamagedFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DamagedFileException(String location, String problem) {
    this(location, problem, null);
  }

  public DamagedFileException(String location, String problem, @Nullable Throwable cause) {
    super(location + " is damaged: " + problem, cause);
  }
}
