package dev.winnow.spark.write;

import dev.winnow.spark.catalyst.write.RowCondition;

/** Which of a table's rows a write replaces. */
sealed interface Overwrite {
  /** The cases that need no condition. */
  enum Fixed implements Overwrite {
    NOTHING,
    EVERYTHING,
    WRITTEN_PARTITIONS
  }

  /** The rows for which a condition is true. The new rows must all pass it. */
  record Where(RowCondition condition) implements Overwrite {}
}
