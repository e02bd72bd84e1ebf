package dev.winnow.reader.aggregate;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/** Keeps the least or the greatest bytes. */
final class BytesExtremes implements Accumulator {
  private final int direction;
  private byte[][] best = new byte[0][];
  private long variableBytes;

  BytesExtremes(boolean isMax) {
    direction = isMax ? 1 : -1;
  }

  @Override
  public void resize(int groups) {
    best = Arrays.copyOf(best, groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    BytesVector values = (BytesVector) vector.flatten();
    for (int row = 0; row < groups.length; row++) {
      byte[] held = best[groups[row]];
      if (!values.isNull(row) && (held == null || values.compare(row, held) * direction > 0)) {
        int start = values.starts()[row];
        best[groups[row]] = Arrays.copyOfRange(values.data(), start, start + values.lengths()[row]);
        variableBytes += values.lengths()[row] - (held == null ? 0 : held.length);
      }
    }
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    if (best[group] == null) {
      results.appendNull();
    } else {
      ((VectorBuilder.Bytes) results).append(best[group], 0, best[group].length);
    }
  }

  @Override
  public long variableBytes() {
    return variableBytes;
  }
}
