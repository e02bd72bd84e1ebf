package dev.winnow.format.key;

import java.util.Locale;

/** What a write does with a row whose key exists. */
public enum OnConflict {
  ERROR,
  UPDATE,
  IGNORE;

  /** The name that users type, and that is stored. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
