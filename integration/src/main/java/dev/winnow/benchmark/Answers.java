package dev.winnow.benchmark;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/** Compares two engines' rows in any order. Sums of doubles may differ in their last digits. */
final class Answers {
  private static final double TOLERANCE = 1e-9;

  private Answers() {}

  static boolean same(List<Row> left, List<Row> right) {
    List<Row> a = sorted(left);
    List<Row> b = sorted(right);
    return a.size() == b.size()
        && IntStream.range(0, a.size()).allMatch(i -> sameValue(a.get(i), b.get(i)));
  }

  private static List<Row> sorted(List<Row> rows) {
    return rows.stream().sorted(Comparator.comparing(Answers::sortKey)).toList();
  }

  private static String sortKey(Row row) {
    Object[] values = new Object[row.size()];
    Arrays.setAll(
        values, i -> row.get(i) instanceof Double value ? value.floatValue() : row.get(i));
    return Arrays.deepToString(values);
  }

  private static boolean sameValue(@Nullable Object left, @Nullable Object right) {
    if (left instanceof Row a && right instanceof Row b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> sameValue(a.get(i), b.get(i)));
    }
    if (left instanceof Seq<?> a && right instanceof Seq<?> b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> sameValue(a.apply(i), b.apply(i)));
    }
    return Objects.deepEquals(widened(left), widened(right))
        || (left instanceof Double a
            && right instanceof Double b
            && Math.abs(a / b - 1) < TOLERANCE);
  }

  /** Iceberg gives TINYINT and SMALLINT back as INT. */
  private static @Nullable Object widened(@Nullable Object value) {
    return value instanceof Byte || value instanceof Short ? ((Number) value).intValue() : value;
  }
}
