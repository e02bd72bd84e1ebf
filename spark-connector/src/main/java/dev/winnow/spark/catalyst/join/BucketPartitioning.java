package dev.winnow.spark.catalyst.join;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.HashShuffleSpec;
import org.apache.spark.sql.catalyst.plans.physical.ShuffleSpec;
import scala.collection.immutable.Seq;

/**
 * Spark's hash partitioning, which also serves a join that has further keys. Spark would shuffle
 * both sides of such a join for fear of skew, but a table's owner chose the key to spread its rows.
 */
public final class BucketPartitioning extends HashPartitioning {
  private static final long serialVersionUID = 1L;

  public BucketPartitioning(Seq<Expression> key, int count) {
    super(key, count);
  }

  @Override
  public ShuffleSpec createShuffleSpec(ClusteredDistribution distribution) {
    return new Spec(this, distribution);
  }

  @Override
  public HashPartitioning withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> key) {
    return new BucketPartitioning(key, numPartitions());
  }

  @Override
  public String prettyName() {
    return "hashpartitioning";
  }

  private static final class Spec extends HashShuffleSpec {
    private static final long serialVersionUID = 1L;

    Spec(HashPartitioning partitioning, ClusteredDistribution distribution) {
      super(partitioning, distribution);
    }

    @Override
    public boolean canCreatePartitioning() {
      return hashKeyPositions().forall(positions -> positions.nonEmpty());
    }
  }
}
