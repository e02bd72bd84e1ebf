package dev.winnow.reader.query;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One way in which a scan skips rows, as EXPLAIN and the profile name it. */
public record Step(Mechanism mechanism, @Nullable String indexName) implements Serializable {
  /** The mechanisms, from coarse to fine. */
  public enum Mechanism {
    INDEX_SCAN("Index Scan"),
    PARTITION("Partition Filter"),
    BUCKET("Bucket Filter"),
    SEGMENT("Segment Filter"),
    CLUSTER("Cluster Filter"),
    BOUNDS("Bounds Filter"),
    KEY("Key Lookup"),
    INDEX("Index Filter"),
    BITMAP("Bitmap Filter"),
    DICTIONARY("Dictionary Filter"),
    RUNTIME("Runtime Filter"),
    LIMIT("Limit");

    private final String label;

    Mechanism(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }

    /** The step of a mechanism that has no name of its own. */
    public Step step() {
      return new Step(this, null);
    }
  }

  public String label() {
    return indexName == null ? mechanism.label() : mechanism.label() + ": " + indexName;
  }
}
