package dev.winnow.writer.key;

import java.io.Serializable;

/**
 * The rows that must go for keys to stay unique.
 *
 * @param dropped new rows that lost to another row or to a tombstone
 * @param replaced stored rows that lost to a new row
 * @param deleted stored rows whose key the commit deletes
 * @param revisited in a repeated check, the new rows whose fate was decided again
 */
public record Outcome(Positions dropped, Positions replaced, Positions deleted, Positions revisited)
    implements Serializable {

  /** Nothing must go. */
  public Outcome() {
    this(new Positions(), new Positions(), new Positions(), new Positions());
  }

  void addAll(Outcome other) {
    dropped.removeAll(other.revisited);
    dropped.addAll(other.dropped);
    replaced.addAll(other.replaced);
    deleted.addAll(other.deleted);
  }
}
