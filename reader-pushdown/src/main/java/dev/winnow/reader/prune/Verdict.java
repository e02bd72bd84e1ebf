package dev.winnow.reader.prune;

/** How many of a file's rows pass a leaf, as far as the manifest tells. */
public enum Verdict {
  NONE,
  SOME,
  ALL
}
