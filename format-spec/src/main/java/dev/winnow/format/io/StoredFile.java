package dev.winnow.format.io;

import java.io.Serializable;

/** A data file's identity. Its name is never used twice, so this is a safe key for a cache. */
public record StoredFile(String location, long size, int rowCount) implements Serializable {
  /** The location's last part. */
  public String name() {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
