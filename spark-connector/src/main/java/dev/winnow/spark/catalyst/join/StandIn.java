package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.PlanNode;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** A child that never runs, over which an operator is asked what becomes of a partitioning. */
final class StandIn extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Seq<Attribute> output;
  private final transient Partitioning partitioning;

  StandIn(Seq<Attribute> output, Partitioning partitioning) {
    this.output = output;
    this.partitioning = partitioning;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public Partitioning outputPartitioning() {
    return partitioning;
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(output, partitioning);
  }

  @Override
  protected List<String> details() {
    return List.of();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of());
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> none) {
    return this;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("a stand-in is only for planning");
  }
}
