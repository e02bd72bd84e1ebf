package dev.winnow.format.vector;

/** An atomic vector and a direction. Nulls come first when ascending and last when descending. */
public record SortVector(Vector values, boolean descending) {
  /** Looks a dictionary up, because its codes need not be in the order of its values. */
  public SortVector {
    values = values.flatten();
  }

  /** Orders a row against a row of this or another key of the same kind and direction. */
  public int compare(int row, SortVector other, int otherRow) {
    boolean isNull = values.isNull(row);
    boolean otherIsNull = other.values.isNull(otherRow);
    int ascending;
    if (isNull || otherIsNull) {
      ascending = Boolean.compare(otherIsNull, isNull);
    } else if (values instanceof LongVector longs) {
      ascending = Long.compare(longs.values()[row], ((LongVector) other.values).values()[otherRow]);
    } else {
      ascending = ((BytesVector) values).compare(row, (BytesVector) other.values, otherRow);
    }
    return descending ? -ascending : ascending;
  }
}
