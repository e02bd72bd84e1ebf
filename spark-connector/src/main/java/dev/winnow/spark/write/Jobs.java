package dev.winnow.spark.write;

import java.io.ByteArrayInputStream;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.serializer.JavaDeserializationStream;
import org.apache.spark.sql.SparkSession;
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
              results.accept(unpack(result));
              return BoxedUnit.UNIT;
            },
            ClassTag$.MODULE$.apply(byte[].class));
  }

  public static JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
  }

  /** A partition for each item. */
  public static <T> JavaRDD<T> oneEach(List<T> items) {
    return spread(items, items.size());
  }

  /** At most this many partitions. Items travel as bytes, for the same reason as results. */
  public static <T> JavaRDD<T> spread(List<T> items, int partitions) {
    if (items.isEmpty()) {
      return context().emptyRDD();
    }
    List<byte[]> packed = items.stream().map(SerializationUtil::serializeToBytes).toList();
    return context().parallelize(packed, Math.min(packed.size(), partitions)).map(Jobs::unpack);
  }

  /** Under {@code --jars}, a plain stream would not find our classes inside Spark's collections. */
  private static <T> T unpack(byte[] bytes) {
    return new JavaDeserializationStream(
            new ByteArrayInputStream(bytes), Jobs.class.getClassLoader())
        .readObject(ClassTag$.MODULE$.<T>apply(Object.class));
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
