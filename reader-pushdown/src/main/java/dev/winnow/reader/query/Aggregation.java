package dev.winnow.reader.query;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.SortableDouble;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Partial aggregates over atomic terms. A result row holds the group's keys and then the calls. A
 * group may come several times, and -0.0 and 0.0 are separate groups. With no keys, a scan gives at
 * least one row.
 */
public record Aggregation(List<Term> keys, List<Call> calls) implements Serializable {
  private static final int SUM_DIGITS = 38;

  private static final Type MOMENTS_TYPE =
      Types.StructType.of(
          Types.NestedField.required(1, "count", Types.DoubleType.get()),
          Types.NestedField.required(2, "mean", Types.DoubleType.get()),
          Types.NestedField.required(3, "squares", Types.DoubleType.get()));

  /** What is computed for each group. A sum, least or greatest of no values is null. */
  public enum Function {
    COUNT,
    SUM,
    MIN,
    MAX,
    /** Of floats: their count, mean and sum of squared distances from it, as a struct. */
    MOMENTS
  }

  /** A function of a term. {@code COUNT} with no term counts rows. */
  public record Call(Function function, @Nullable Term argument) implements Serializable {
    /**
     * A sum is a DOUBLE for floats, and otherwise an exact wide decimal. Only a sum of wide
     * decimals can pass 38 digits, and is then just some value that does.
     */
    public Type resultType() {
      if (function == Function.COUNT) {
        return Types.LongType.get();
      } else if (function == Function.MOMENTS) {
        return MOMENTS_TYPE;
      }
      Type type = Objects.requireNonNull(argument).type();
      if (function != Function.SUM) {
        return type;
      }
      return switch (type.typeId()) {
        case FLOAT, DOUBLE -> Types.DoubleType.get();
        case DECIMAL -> Types.DecimalType.of(SUM_DIGITS, ((Types.DecimalType) type).scale());
        default -> Types.DecimalType.of(SUM_DIGITS, 0);
      };
    }

    /** Anything can be counted; moments need floats, and the other functions an atomic argument. */
    public boolean isSupported() {
      if (function == Function.COUNT) {
        return true;
      }
      return argument != null
          && (function == Function.MOMENTS
              ? SortableDouble.holds(argument.type())
              : argument.type().isPrimitiveType());
    }
  }

  /** The keys and the arguments, each once. */
  public List<Term> terms() {
    Stream<Term> arguments = calls.stream().flatMap(call -> Stream.ofNullable(call.argument()));
    return Stream.concat(keys.stream(), arguments).distinct().toList();
  }
}
