package dev.winnow.writer.advice;

/**
 * What one run of a query takes.
 *
 * @param rowsRead those in the granules of data files that are decoded
 * @param work all its time, in units of decoding one value of a narrow column
 */
record Cost(double rowsRead, double rowsShuffled, double work) {
  double rowsMoved() {
    return rowsRead + rowsShuffled;
  }

  /** This for a share of the table, and another for the rest. */
  Cost mixed(double share, Cost rest) {
    return new Cost(
        share * rowsRead + (1 - share) * rest.rowsRead,
        share * rowsShuffled + (1 - share) * rest.rowsShuffled,
        share * work + (1 - share) * rest.work);
  }
}
