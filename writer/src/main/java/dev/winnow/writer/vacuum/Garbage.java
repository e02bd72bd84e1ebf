package dev.winnow.writer.vacuum;

import org.jspecify.annotations.Nullable;

/**
 * A file that nothing refers to.
 *
 * @param snapshotId for the manifest list of an expired snapshot
 */
public record Garbage(Kind kind, String location, @Nullable Long snapshotId) {
  /** What a file held. */
  public enum Kind {
    SNAPSHOT,
    MANIFEST,
    DATA,
    DELETES,
    TOMBSTONES,
    INDEX,
    TEMPORARY
  }
}
