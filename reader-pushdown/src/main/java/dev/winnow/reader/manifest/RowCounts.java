package dev.winnow.reader.manifest;

/** The keys in a snapshot's summary of the rows that came, took another's place, and went. */
public final class RowCounts {
  public static final String INSERTED = "winnow.rows-inserted";
  public static final String REPLACED = "winnow.rows-replaced";
  public static final String DELETED = "winnow.rows-deleted";

  private RowCounts() {}
}
