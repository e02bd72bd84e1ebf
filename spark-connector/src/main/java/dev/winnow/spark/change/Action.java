package dev.winnow.spark.change;

/** What a statement does with one row of its query, which holds the ordinal. */
public enum Action {
  NONE,
  /** The table's row stays, but the statement's outcome depends on its being there. */
  KEEP,
  DELETE,
  UPDATE,
  INSERT;

  private static final Action[] ALL = values();

  static Action of(int code) {
    return ALL[code];
  }

  @SuppressWarnings("EnumOrdinal") // Never stored.
  public int code() {
    return ordinal();
  }

  public boolean addsRow() {
    return this == UPDATE || this == INSERT;
  }

  boolean namesOldRow() {
    return this == KEEP || removesRow();
  }

  boolean removesRow() {
    return this == DELETE || this == UPDATE;
  }
}
