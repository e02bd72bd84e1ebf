package dev.winnow.spark.catalyst.join;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.reader.ColumnStatistics;
import dev.winnow.spark.catalyst.filter.ValueTest;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Lists the keys of one side of a join, for a filter on the other. */
public final class KeyList {
  /** A filter that lets a greater share of a column's values through saves less than it costs. */
  static final double MAX_SHARE = 0.5;

  private KeyList() {}

  /** The most keys that are worth testing against a column. */
  public static long limit(ColumnStatistics column) {
    Long distinct = column.distinctCount();
    return distinct == null ? Long.MAX_VALUE : Math.max(1, (long) (distinct * MAX_SHARE));
  }

  /** Null once the rows prove to have more keys than the limit. */
  public static @Nullable ValueSet of(
      Iterator<InternalRow> rows, Function<InternalRow, Object> key, DataType type, long limit) {
    Set<Object> keys = new HashSet<>();
    while (rows.hasNext()) {
      keys.add(InternalRow.copyValue(key.apply(rows.next())));
      if (keys.size() > limit) {
        return null;
      }
    }
    return ValueTest.equalTo(keys, type);
  }
}
