package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import java.util.Arrays;

/**
 * Turns a range of rows into one leaf's entries: a repetition and a definition level for each
 * value, null and empty list, and the positions of the values in the leaf's vector.
 */
final class Shredder {
  /** The position of an entry that stopped above the leaf, at a null or an empty list. */
  private static final int STOPPED = -1;

  private final Leaf leaf;
  private final int maxRepetition;
  private final int maxDefinition;
  private int[] positions = new int[0];
  private int[] repetitions = new int[0];
  private int[] definitions = new int[0];
  private int entryCount;
  private int valueCount;

  Shredder(Leaf leaf) {
    this.leaf = leaf;
    this.maxRepetition = leaf.maxRepetition();
    this.maxDefinition = leaf.maxDefinition();
  }

  /** About how many bytes these rows take in a page. */
  long estimateBytes(int fromRow, int toRow) {
    int from = fromRow;
    int to = toRow;
    long bytes = 0;
    for (Leaf.Step step : leaf.steps()) {
      if (step.vector() instanceof ListVector lists) {
        bytes += to - from;
        from = lists.offsets()[from];
        to = lists.offsets()[to];
      }
    }
    if (leaf.values() instanceof BytesVector values) {
      int[] lengths = values.lengths();
      for (int i = from; i < to; i++) {
        bytes += values.isNull(i) ? 0 : lengths[i];
      }
    }
    return bytes + (long) (to - from) * Math.min(leaf.width(), Long.BYTES);
  }

  void shred(int fromRow, int toRow) {
    entryCount = toRow - fromRow;
    reserve(entryCount);
    for (int i = 0; i < entryCount; i++) {
      positions[i] = fromRow + i;
    }
    valueCount = entryCount;
    if (maxRepetition == 0 && leaf.values().nulls() == null) {
      return;
    }
    Arrays.fill(repetitions, 0, entryCount, 0);
    Arrays.fill(definitions, 0, entryCount, 0);
    int depth = 0;
    for (Leaf.Step step : leaf.steps()) {
      stopAtNulls(step);
      if (step.vector() instanceof ListVector lists) {
        expand(lists.offsets(), ++depth);
      }
    }
    int kept = 0;
    for (int i = 0; i < entryCount; i++) {
      int position = positions[i];
      positions[kept] = position;
      kept += ~position >>> 31;
    }
    valueCount = kept;
  }

  int entryCount() {
    return entryCount;
  }

  int valueCount() {
    return valueCount;
  }

  int[] positions() {
    return positions;
  }

  /** Writes the levels as a V1 page starts: each kind after its length in bytes. */
  void encodeLevels(PageBuffer out) {
    if (maxRepetition > 0) {
      int lengthAt = out.extend(Integer.BYTES);
      HybridEncoder.encode(repetitions, entryCount, HybridEncoder.width(maxRepetition), out);
      fillLength(lengthAt, out);
    }
    if (maxDefinition > 0) {
      int lengthAt = out.extend(Integer.BYTES);
      int width = HybridEncoder.width(maxDefinition);
      if (valueCount == entryCount) {
        HybridEncoder.encodeRun(maxDefinition, entryCount, width, out);
      } else {
        HybridEncoder.encode(definitions, entryCount, width, out);
      }
      fillLength(lengthAt, out);
    }
  }

  private static void fillLength(int lengthAt, PageBuffer out) {
    LittleEndian.putInt(out.bytes(), lengthAt, out.size() - lengthAt - Integer.BYTES);
  }

  private void stopAtNulls(Leaf.Step step) {
    boolean[] nulls = step.vector().nulls();
    if (step.optional()) {
      for (int i = 0; i < entryCount; i++) {
        int position = positions[i];
        if (nulls != null && position != STOPPED) {
          position |= nulls[position] ? STOPPED : 0;
        }
        positions[i] = position;
        definitions[i] += ~position >>> 31;
      }
    } else if (nulls != null) {
      for (int i = 0; i < entryCount; i++) {
        if (positions[i] != STOPPED && nulls[positions[i]]) {
          throw new IllegalArgumentException(
              "Column \"" + String.join(".", leaf.names()) + "\" is NOT NULL but holds a null");
        }
      }
    }
  }

  /** Replaces each list by its elements, from the end so that it can work in place. */
  private void expand(int[] offsets, int depth) {
    int total = 0;
    for (int i = 0; i < entryCount; i++) {
      total += Math.max(1, lengthOf(offsets, positions[i]));
    }
    reserve(total);
    int at = total;
    for (int i = entryCount - 1; i >= 0; i--) {
      int length = lengthOf(offsets, positions[i]);
      int first = length == 0 ? STOPPED : offsets[positions[i]];
      int repetition = repetitions[i];
      int definition = definitions[i] + Math.min(1, length);
      for (int element = Math.max(0, length - 1); element >= 0; element--) {
        at--;
        positions[at] = first + element;
        repetitions[at] = depth;
        definitions[at] = definition;
      }
      repetitions[at] = repetition;
    }
    entryCount = total;
  }

  private static int lengthOf(int[] offsets, int position) {
    return position == STOPPED ? 0 : offsets[position + 1] - offsets[position];
  }

  private void reserve(int entries) {
    if (entries > positions.length) {
      int capacity = Math.max(entries, positions.length + positions.length / 2);
      positions = Arrays.copyOf(positions, capacity);
      repetitions = Arrays.copyOf(repetitions, capacity);
      definitions = Arrays.copyOf(definitions, capacity);
    }
  }
}
