package dev.winnow.reader.aggregate;

import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/** Counts rows or values. */
final class Counts implements Accumulator {
  private long[] counts = new long[0];

  @Override
  public void resize(int groups) {
    counts = Arrays.copyOf(counts, groups);
  }

  @Override
  public void add(Vector values, int[] groups) {
    boolean[] nulls = values.nulls();
    if (nulls == null) {
      addRows(groups);
      return;
    }
    if (counts.length == 1) {
      counts[0] += groups.length - values.nullCount();
      return;
    }
    for (int row = 0; row < groups.length; row++) {
      counts[groups[row]] += nulls[row] ? 0 : 1;
    }
  }

  void addRows(int[] groups) {
    if (counts.length == 1) {
      counts[0] += groups.length;
      return;
    }
    for (int group : groups) {
      counts[group]++;
    }
  }

  void addCount(int group, long count) {
    counts[group] += count;
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    ((VectorBuilder.Longs) results).append(counts[group]);
  }
}
