package dev.winnow.spark.catalyst.join;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.ColumnStatistics;
import dev.winnow.reader.Estimates;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.vector.SparkValues;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.LongHashedRelation;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * One of the keys of a broadcast hash table.
 *
 * @param types those of all its keys
 * @param keepsNull whether a row without a value may match too
 */
public record BroadcastKey(List<DataType> types, int position, boolean keepsNull) {
  /** Listing a key, and sending it to the tasks, costs about as much as joining this many rows. */
  private static final int ROWS_A_KEY = 16;

  private static final int FEW_KEYS = 1024;
  private static final int MAX_KEYS = 200_000;

  /** Keeps the rows that can match, or all rows if too many of them can. */
  Filter filter(HashedRelation table, Term.Column column, Estimates scan) {
    ColumnStatistics statistics = scan.statistics(column);
    long worthSending = Math.min(MAX_KEYS, Math.max(FEW_KEYS, scan.rows() / ROWS_A_KEY));
    long limit = Math.min(worthSending, KeyList.limit(statistics));
    ValueSet keys =
        KeyList.of(
            CollectionConverters.asJava(table.keys()), reader(table), types.get(position), limit);
    if (keys == null) {
      keys = range(table, column, statistics);
    }
    return keys == null ? Filter.TRUE : Filter.in(column, keys.withNull(keepsNull));
  }

  /** Many keys may still lie close together, as the days of one month do. */
  private @Nullable ValueSet range(
      HashedRelation table, Term.Column column, ColumnStatistics known) {
    Value low = known.low();
    Value high = known.high();
    if (low == null
        || high == null
        || low.kind() != ValueKind.LONG
        || SortableDouble.holds(column.type())) {
      return null;
    }
    double widest = KeyList.MAX_SHARE * ((double) high.asLong() - low.asLong());
    Function<InternalRow, Object> key = reader(table);
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (var rows = table.keys(); rows.hasNext(); ) {
      long value = SparkValues.toValue(key.apply(rows.next()), types.get(position)).asLong();
      if (value >= low.asLong() && value <= high.asLong()) {
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        if ((double) greatest - least > widest) {
          return null;
        }
      }
    }
    return ValueSet.between(Value.of(least), Value.of(greatest));
  }

  /** Spark packs short integer keys into one long, and keeps no row that has a null key. */
  private Function<InternalRow, Object> reader(HashedRelation table) {
    List<Expression> keys =
        IntStream.range(0, types.size())
            .<Expression>mapToObj(i -> new BoundReference(i, types.get(i), false))
            .toList();
    if (!(table instanceof LongHashedRelation)) {
      return keys.get(position)::eval;
    }
    return keys.size() == 1
        ? row -> row.getLong(0)
        : HashJoin.extractKeyExprAt(Seqs.of(keys), position)::eval;
  }
}
