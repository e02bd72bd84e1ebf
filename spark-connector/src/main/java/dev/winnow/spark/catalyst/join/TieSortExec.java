package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.PlanNode;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** Sorts rows that arrive in the order of the first keys, one group of ties at a time. */
public final class TieSortExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Seq<SortOrder> given;
  private final Seq<SortOrder> rest;
  private final SparkPlan child;

  public TieSortExec(Seq<SortOrder> given, Seq<SortOrder> rest, SparkPlan child) {
    this.given = given;
    this.rest = rest;
    this.child = child;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SortExec ofTies = new SortExec(rest, false, new StandIn(output(), outputPartitioning()), 0);
    return child
        .execute()
        .mapPartitions(new Sorting(given, ofTies), true, ClassTag.apply(InternalRow.class));
  }

  private record Sorting(Seq<SortOrder> given, SortExec ofTies)
      implements scala.Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
      return new SortedTies(rows, RowOrdering.create(given, ofTies.output()), ofTies);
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

  /** Spark adds a sort below if it comes to shuffle the rows after all. */
  @Override
  public Seq<Seq<SortOrder>> requiredChildOrdering() {
    return Seqs.of(List.of(given));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return rest.toList().prependedAll(given);
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new TieSortExec(given, rest, plans.head());
  }

  @Override
  public String nodeName() {
    return "WinnowSortTies";
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(given, rest, child);
  }

  @Override
  protected List<String> details() {
    int maxFields = conf().maxToStringFields();
    return List.of("In: " + listed(given, maxFields), "By: " + listed(rest, maxFields));
  }
}
