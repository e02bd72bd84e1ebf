package dev.winnow.spark.catalyst.change;

import dev.winnow.spark.vector.SparkValues;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The values that one join key has in some source rows: all of them if they are few, and their
 * range.
 */
final class KeyValues implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Past this many, listing keys takes longer than it saves. A long text counts for several. */
  private static final int MAX_KEYS = 100_000;

  private static final int BYTES_A_KEY = 128;

  private final DataType type;
  private final Comparator<Object> order;
  private final Set<Object> values = new HashSet<>();
  private long weight;
  private @Nullable Object least;
  private @Nullable Object greatest;
  private boolean hasNull;

  KeyValues(DataType type) {
    this.type = type;
    this.order = TypeUtils.getInterpretedOrdering(type);
  }

  /**
   * Whether equal values of the type are equal objects, or have one order in Spark and the files.
   */
  static boolean holds(DataType type) {
    return SparkValues.isOrdered(type)
        && !(type instanceof FloatType || type instanceof DoubleType);
  }

  void add(InternalRow row, int ordinal) {
    if (row.isNullAt(ordinal)) {
      hasNull = true;
    } else {
      add(row.get(ordinal, type));
    }
  }

  void addAll(KeyValues other) {
    other.values.forEach(this::add);
    Stream.of(other.least, other.greatest).filter(Objects::nonNull).forEach(this::add);
    hasNull |= other.hasNull;
    if (!other.isListed()) {
      grow(other.weight);
    }
  }

  private void add(Object value) {
    if (least == null || order.compare(value, least) < 0) {
      least = InternalRow.copyValue(value);
    }
    if (greatest == null || order.compare(value, greatest) > 0) {
      greatest = InternalRow.copyValue(value);
    }
    if (isListed() && values.add(InternalRow.copyValue(value))) {
      int bytes =
          value instanceof UTF8String text
              ? text.numBytes()
              : value instanceof byte[] binary ? binary.length : 0;
      grow(1 + bytes / BYTES_A_KEY);
    }
  }

  private void grow(long added) {
    weight += added;
    if (!isListed()) {
      values.clear();
    }
  }

  private boolean isListed() {
    return weight <= MAX_KEYS;
  }

  /** A test that is true for at least those rows whose key equals one of the values. */
  Expression test(Expression key, boolean nullsMatch) {
    Expression test;
    if (least == null) {
      test = Literal.FalseLiteral();
    } else if (isListed()) {
      test = new InSet(key, CollectionConverters.asScala(values).toSet());
    } else {
      test =
          new And(
              new GreaterThanOrEqual(key, new Literal(least, type)),
              new LessThanOrEqual(key, new Literal(greatest, type)));
    }
    return nullsMatch && hasNull ? new Or(test, new IsNull(key)) : test;
  }
}
