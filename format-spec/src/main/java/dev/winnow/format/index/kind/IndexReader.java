package dev.winnow.format.index.kind;

import dev.winnow.format.filter.RowSelection;
import org.jspecify.annotations.Nullable;

/** The decoded head of one index of one file. It is cached, and so immutable. */
public interface IndexReader {
  /**
   * What the index knows of a leaf that it serves, for every row of the file. Null if it knows
   * nothing, or if finding out would cost more than reading the candidates.
   */
  @Nullable RowSelection select(Probe probe);

  long retainedBytes();
}
