package dev.winnow.format.io;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A data file's identity. Its name is never used twice, so this is a safe key for a cache.
 *
 * @param foreign absent if Winnow wrote the file
 */
public record StoredFile(String location, long size, int rowCount, @Nullable ForeignColumns foreign)
    implements Serializable {
  public StoredFile(String location, long size, int rowCount) {
    this(location, size, rowCount, null);
  }

  /** The location's last part. */
  public String name() {
    return Storage.nameOf(location);
  }
}
