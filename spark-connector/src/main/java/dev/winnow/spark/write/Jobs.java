package dev.winnow.spark.write;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Function2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;
import scala.runtime.BoxedUnit;

/** Runs a task on each partition, and hands over each result as it comes, even if the job fails. */
public final class Jobs {
  private Jobs() {}

  public static <T, R> void run(
      JavaRDD<T> input, SerializableFunction<Iterator<T>, R> task, Consumer<R> results) {
    input
        .context()
        .runJob(
            input.rdd(),
            new Task<>(task),
            (Object partition, byte[] result) -> {
              results.accept(SerializationUtil.deserializeFromBytes(result));
              return BoxedUnit.UNIT;
            },
            ClassTag$.MODULE$.apply(byte[].class));
  }

  /** A partition for each item. Items travel as bytes, for the same reason as results. */
  public static <T> JavaRDD<T> oneEach(JavaSparkContext spark, List<T> items) {
    if (items.isEmpty()) {
      return spark.emptyRDD();
    }
    List<byte[]> packed = items.stream().map(SerializationUtil::serializeToBytes).toList();
    return spark
        .parallelize(packed, packed.size())
        .map(bytes -> SerializationUtil.<T>deserializeFromBytes(bytes));
  }

  /** Results travel as bytes, because a session may use Kryo, which cannot copy records. */
  private record Task<T, R>(SerializableFunction<Iterator<T>, R> body)
      implements Function2<TaskContext, scala.collection.Iterator<T>, byte[]>, Serializable {
    @Override
    public byte[] apply(TaskContext context, scala.collection.Iterator<T> input) {
      return SerializationUtil.serializeToBytes(body.apply(CollectionConverters.asJava(input)));
    }
  }
}
