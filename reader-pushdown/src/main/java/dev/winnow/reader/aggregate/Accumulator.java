package dev.winnow.reader.aggregate;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Aggregation;
import org.apache.iceberg.types.Type;

/** The state of one aggregate call for every group. */
interface Accumulator {
  static Accumulator of(Aggregation.Call call) {
    Type result = call.resultType();
    return switch (call.function()) {
      case COUNT -> new Counts();
      case SUM -> {
        if (result.typeId() == Type.TypeID.DOUBLE) {
          yield new FloatSums();
        }
        yield ValueKind.of(requireNonNull(call.argument()).type()) == ValueKind.LONG
            ? new ExactSums()
            : new WideSums();
      }
      case MOMENTS -> new Moments();
      case MIN, MAX -> {
        boolean isMax = call.function() == Aggregation.Function.MAX;
        yield ValueKind.of(result) == ValueKind.LONG
            ? new LongExtremes(isMax)
            : new BytesExtremes(isMax);
      }
    };
  }

  /** Makes room for this many groups in all. */
  void resize(int groups);

  /** Adds each value that is not null to its row's group. */
  void add(Vector values, int[] groups);

  void appendResult(int group, VectorBuilder results);

  /** The heap taken beyond a few words for each group. */
  default long variableBytes() {
    return 0;
  }
}
