package dev.winnow.reader.parquet;

/** Ascending places in a page: each of {@code positions[from..to)}, less the base. */
record Picks(int[] positions, int from, int to, int base) {
  int count() {
    return to - from;
  }

  int first() {
    return positions[from] - base;
  }

  int last() {
    return positions[to - 1] - base;
  }

  boolean isRange() {
    return last() - first() == count() - 1;
  }
}
