package dev.winnow.spark.catalyst.plan;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Batch;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.util.MathUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;

/** Turns the reader's partial results into the buffers that Spark's next aggregate phase merges. */
public record AggregateBuffers(List<Field> fields) implements Serializable {
  Batch of(Batch partial) {
    List<Vector> vectors =
        fields.stream().map(field -> field.of(partial.vectors().get(field.column()))).toList();
    return new Batch(partial.size(), vectors);
  }

  /** One column of a buffer, made from one column of the reader's result. */
  sealed interface Field extends Serializable {
    int column();

    Vector of(Vector partial);
  }

  /** A key, count, least or greatest value. */
  record Same(int column) implements Field {
    @Override
    public Vector of(Vector partial) {
      return partial;
    }
  }

  /** One field of a struct. */
  record Part(int column, int field) implements Field {
    @Override
    public Vector of(Vector structs) {
      return ((StructVector) structs).fields().get(field);
    }
  }

  /** A count of rows as {@code sum(1)}. */
  record NullIfZero(int column) implements Field {
    @Override
    public Vector of(Vector counts) {
      boolean[] isZero = ValueSet.of(Value.of(0)).test(counts);
      return new LongVector(counts.size(), isZero, ((LongVector) counts.flatten()).values());
    }
  }

  /** Whether a sum had no values. */
  record IsEmpty(int column) implements Field {
    @Override
    public Vector of(Vector sums) {
      long[] isEmpty = new long[sums.size()];
      Arrays.setAll(isEmpty, row -> sums.isNull(row) ? 1 : 0);
      return new LongVector(isEmpty.length, null, isEmpty);
    }
  }

  /** A sum in Spark's type. One that does not fit overflows as it would in Spark's own phase. */
  record Total(int column, DataType type, boolean isZeroWhenEmpty, boolean failsOnOverflow)
      implements Field {
    private static final byte[] WIDE_ZERO = WideDecimal.encode(BigInteger.ZERO);

    @Override
    public Vector of(Vector partial) {
      Vector sums = partial.flatten();
      VectorBuilder totals = VectorBuilder.of(requireNonNull(SparkTypes.storedType(type)));
      totals.reserve(sums.size());
      for (int row = 0; row < sums.size(); row++) {
        if (sums.isNull(row) && isZeroWhenEmpty) {
          append(WIDE_ZERO, 0, totals);
        } else if (sums instanceof BytesVector exact && !sums.isNull(row)) {
          append(exact.data(), exact.starts()[row], totals);
        } else {
          totals.appendRow(sums, row);
        }
      }
      return totals.build();
    }

    private void append(byte[] data, int start, VectorBuilder totals) {
      long low = SparkValues.lowBits(data, start);
      boolean fitsLong = SparkValues.fitsLong(data, start);
      if (type instanceof DoubleType) {
        double sum = fitsLong ? (double) low : WideDecimal.decode(data, start).doubleValue();
        ((VectorBuilder.Longs) totals).append(SortableDouble.encode(sum));
      } else if (!(type instanceof DecimalType decimal)) {
        // Spark's own addition raises the error.
        ((VectorBuilder.Longs) totals)
            .append(fitsLong || !failsOnOverflow ? low : MathUtils.addExact(Long.MAX_VALUE, 1L));
      } else if (totals instanceof VectorBuilder.Bytes wide && fitsLong) {
        wide.append(data, start, WideDecimal.BYTES);
      } else {
        BigInteger sum = WideDecimal.decode(data, start);
        boolean fits = new BigDecimal(sum).precision() <= decimal.precision();
        totals.appendValue(
            fits
                ? IcebergValues.ofUnscaled(requireNonNull(SparkTypes.storedType(type)), sum)
                : null);
      }
    }
  }
}
