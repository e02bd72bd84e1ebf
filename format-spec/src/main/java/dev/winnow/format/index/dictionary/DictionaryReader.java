package dev.winnow.format.index.dictionary;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Rules a file out if none of its values passes, and in if all do. */
public final class DictionaryReader implements IndexReader {
  private final ValuePages values;
  private final int rowCount;

  DictionaryReader(ValuePages values, int rowCount) {
    this.values = values;
    this.rowCount = rowCount;
  }

  public int valueCount() {
    return values.count();
  }

  @Override
  public @Nullable RowSelection select(Probe probe) {
    BitSet passing = values.passing(probe, true);
    if (passing == null) {
      return null;
    }
    if (passing.isEmpty()) {
      return RowSelection.NONE;
    }
    return passing.nextClearBit(0) == values.codeCount() ? RowSelection.all(rowCount) : null;
  }

  @Override
  public long retainedBytes() {
    return values.fences().retainedBytes();
  }
}
