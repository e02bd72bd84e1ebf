package dev.winnow.writer.vacuum;

/** What is known of the use of a file. */
enum Fate {
  /** It is, or may be, in use. */
  KEPT,
  /** It was committed, and is used no more. */
  EXPIRED,
  /** Nothing refers to it, but a running write may be about to. */
  UNCLAIMED;

  static Fate of(boolean isUsed, boolean wasUsed) {
    return isUsed ? KEPT : wasUsed ? EXPIRED : UNCLAIMED;
  }
}
