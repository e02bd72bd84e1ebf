package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.PlanNode;
import dev.winnow.spark.vector.SparkValues;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** Passes on the rows of one side of a join, and at the end of a partition sends out their keys. */
public final class KeyTapExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  /** Past this many a task sends nothing, so that it never holds more than some megabytes. */
  private static final int MAX_KEYS = 1 << 20;

  private final KeyChannel channel;
  private final Expression key;
  private final SparkPlan child;

  public KeyTapExec(KeyChannel channel, Expression key, SparkPlan child) {
    this.channel = channel;
    this.key = key;
    this.child = child;
  }

  KeyChannel channel() {
    return channel;
  }

  Expression key() {
    return key;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Expression bound =
        BindReferences.bindReference(key, package$.MODULE$.AttributeSeq(output()), false);
    return child
        .execute()
        .mapPartitionsWithIndex(
            new Tapping(channel, bound), true, ClassTag.apply(InternalRow.class));
  }

  private record Tapping(KeyChannel channel, Expression key)
      implements scala.Function2<Object, Iterator<InternalRow>, Iterator<InternalRow>>,
          Serializable {
    @Override
    public Iterator<InternalRow> apply(Object index, Iterator<InternalRow> rows) {
      int partition = (Integer) index;
      DataType type = key.dataType();
      channel.reset(partition);
      return new AbstractIterator<>() {
        private long @Nullable [] keys = new long[1024];
        private int count;

        @Override
        public boolean hasNext() {
          boolean hasNext = rows.hasNext();
          if (!hasNext && keys != null) {
            channel.send(partition, new KeySieve(keys, count));
            keys = null;
          }
          return hasNext;
        }

        @Override
        public InternalRow next() {
          InternalRow row = rows.next();
          if (keys != null && count == keys.length) {
            keys = count < MAX_KEYS ? Arrays.copyOf(keys, 2 * count) : null;
          }
          Object value = keys == null ? null : key.eval(row);
          if (keys != null && value != null) {
            keys[count++] = KeySieve.key(SparkValues.toValue(value, type));
          }
          return row;
        }
      };
    }
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new KeyTapExec(channel, key, plans.head());
  }

  @Override
  public SparkPlan doCanonicalize() {
    Expression plain = QueryPlan.normalizeExpressions(key, package$.MODULE$.AttributeSeq(output()));
    return new KeyTapExec(channel, plain, child.canonicalized());
  }

  @Override
  public String nodeName() {
    return "WinnowCollectKeys";
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(channel, key, child);
  }

  @Override
  protected List<String> details() {
    return List.of("Key: " + key);
  }
}
