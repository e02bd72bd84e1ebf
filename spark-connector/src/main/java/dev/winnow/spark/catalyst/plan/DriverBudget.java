package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.query.Batch;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Limits the rows that one operator holds on the driver. Planning only guesses their number and
 * size: values may compress a thousandfold, and an expression may make large ones.
 */
final class DriverBudget {
  static final long MAX_BYTES = 64 << 20;

  /** What the objects of a gathered row take besides its data: more than a narrow row's data. */
  static final long ROW_BYTES = 64;

  /** A scanned value becomes an object: at least this large, and a string three times so. */
  private static final long OBJECT_BYTES = 16;

  /** Of a scan or a join whose rows were guessed wrong. Tasks handle more than these sooner. */
  private static final int MAX_ROWS = 330_000;

  private long bytes;
  private long rows;

  /** Says that the rows belong in a task, which streams them. */
  static final class ExceededException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** A copy of the row to keep. */
  UnsafeRow copy(UnsafeRow row) {
    spend(row.getSizeInBytes());
    return row.copy();
  }

  void spendRows(long count) {
    rows += count;
    if (rows > MAX_ROWS) {
      throw new ExceededException();
    }
  }

  void spend(Batch scanned) {
    spendRows(scanned.size());
    spend(scanned.vectors());
  }

  private void spend(List<Vector> vectors) {
    for (Vector vector : vectors) {
      Vector flat = vector.flatten();
      spend(OBJECT_BYTES * (flat instanceof BytesVector ? 3 : 1) * flat.size());
      if (flat instanceof BytesVector values) {
        spend(Arrays.stream(values.lengths(), 0, values.size()).asLongStream().sum());
      } else if (flat instanceof StructVector struct) {
        spend(struct.fields());
      } else if (flat instanceof ListVector lists) {
        spend(List.of(lists.elements()));
      }
    }
  }

  private void spend(long more) {
    bytes += more;
    if (bytes > MAX_BYTES) {
      throw new ExceededException();
    }
  }
}
