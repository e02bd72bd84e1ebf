package dev.winnow.format.io;

import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** A file does not hold what was written to it. */
public final class DamagedFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String location;

  /** Whether a failure to read a file says that it is gone or damaged, so that no retry helps. */
  public static boolean isLasting(RuntimeException failure) {
    return failure instanceof DamagedFileException
        || failure.getCause() instanceof NoSuchFileException
        || failure.getCause() instanceof FileNotFoundException;
  }

  public DamagedFileException(String location, String problem) {
    this(location, problem, null);
  }

  public DamagedFileException(String location, String problem, @Nullable Throwable cause) {
    super(location + " is damaged: " + problem, cause);
    this.location = location;
  }

  public String location() {
    return location;
  }
}
