package dev.winnow.reader.query;

import java.io.Serializable;

/** Rows that can be sent to a task, and read there. */
public interface RowSource extends Serializable {
  /** Starts to read. The counters are complete once the reader is at its end or closed. */
  BatchReader open(ScanCounters counters);
}
