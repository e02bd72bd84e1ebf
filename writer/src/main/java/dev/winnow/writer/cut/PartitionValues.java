package dev.winnow.writer.cut;

import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;

/** Applies one of Iceberg's partition transforms to a column, once for each distinct input. */
public final class PartitionValues {
  private static final long MICROS_PER_HOUR = 3_600_000_000L;
  private static final Set<String> CALENDAR = Set.of("year", "month", "day", "hour");

  private PartitionValues() {}

  /** One row of a spec's partition values, as Iceberg stores it. */
  public static PartitionData tuple(PartitionSpec spec, List<Vector> values, int row) {
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < spec.fields().size(); i++) {
      Value value = values.get(i).value(row);
      Type type = spec.partitionType().fields().get(i).type();
      partition.set(i, value == null ? null : IcebergValues.toJava(type, value));
    }
    return partition;
  }

  public static Vector of(PartitionSpec spec, PartitionField field, Vector source) {
    Transform<?, ?> transform = field.transform();
    Type type = spec.schema().findType(field.sourceId());
    if (transform.isIdentity()) {
      return source;
    }
    Type resultType = transform.getResultType(type);
    VectorBuilder results = VectorBuilder.of(resultType);
    boolean byHour =
        type.typeId() == Type.TypeID.TIMESTAMP && CALENDAR.contains(transform.toString());
    DictionaryVector inputs =
        transform.isVoid() ? null : Dictionaries.encode(byHour ? wholeHours(source) : source);
    if (inputs == null) {
      for (int row = 0; row < source.size(); row++) {
        results.appendNull();
      }
      return results.build();
    }
    @SuppressWarnings("unchecked")
    Function<Object, Object> function = ((Transform<Object, Object>) transform).bind(type);
    for (int code = 0; code < inputs.dictionary().size(); code++) {
      Value input = Objects.requireNonNull(inputs.dictionary().value(code));
      Object result = function.apply(IcebergValues.toJava(type, input));
      results.appendValue(IcebergValues.fromJava(resultType, result));
    }
    return new DictionaryVector(source.size(), source.nulls(), inputs.codes(), results.build());
  }

  /** Times before 1970 stay exact, because Iceberg rounds a few of them into the hour before. */
  private static Vector wholeHours(Vector timestamps) {
    long[] micros = ((LongVector) timestamps.flatten()).values();
    long[] hours = new long[timestamps.size()];
    for (int row = 0; row < hours.length; row++) {
      hours[row] = micros[row] < 0 ? micros[row] : micros[row] - micros[row] % MICROS_PER_HOUR;
    }
    return new LongVector(hours.length, timestamps.nulls(), hours);
  }
}
