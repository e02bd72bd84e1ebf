package dev.winnow.format.table;

/** A folder holds no table, or no longer the table that an operation began on. */
public final class MissingTableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  MissingTableException(String message) {
    super(message);
  }
}
