package dev.winnow.reader.parquet;

/** Ascending places in a page: each of {@code positions[from..to)}, less the base. */
record Picks(int[] positions, int from, int to, int base) {
  static Picks all(int count) {
    int[] positions = new int[count];
    for (int i = 0; i < count; i++) {
      positions[i] = i;
    }
    return new Picks(positions, 0, count, 0);
  }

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
