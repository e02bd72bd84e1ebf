package dev.winnow.reader.prune;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Prunes by Iceberg's {@code bucket} transform, the one partitioning that bounds cannot serve. */
final class PartitionBuckets {
  private static final int MAX_VALUES = 1000;

  private PartitionBuckets() {}

  static boolean isBucket(Transform<?, ?> transform) {
    return transform.toString().startsWith("bucket[");
  }

  static boolean canList(ValueSet values) {
    return values.points(MAX_VALUES) != null;
  }

  /** Which partition values may hold one of the values. */
  @SuppressWarnings("unchecked")
  static Predicate<@Nullable Integer> holding(
      ValueSet values, Type type, Transform<?, ?> transform) {
    List<Value> points = values.points(MAX_VALUES);
    if (points == null) {
      return bucket -> true;
    }
    Function<Object, Integer> bucketOf = ((Transform<Object, Integer>) transform).bind(type);
    Set<Integer> buckets = new HashSet<>();
    points.forEach(point -> buckets.add(bucketOf.apply(IcebergValues.toJava(type, point))));
    return bucket -> bucket == null ? values.hasNull() : buckets.contains(bucket);
  }
}
