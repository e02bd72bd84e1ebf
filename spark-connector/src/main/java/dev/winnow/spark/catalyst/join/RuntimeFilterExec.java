package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.reader.Estimates;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.PlanNode;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastMode;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * Plans a scan anew once the broadcasts of its joins are known. They are its further children, so
 * Spark runs them first, reuses them for the joins, and never takes this scan for one with other
 * keys.
 */
public final class RuntimeFilterExec extends PlanNode {
  private static final long serialVersionUID = 1L;
  private static final int MAX_BROADCASTS = 8;

  private final transient List<Probe> probes;
  private final Seq<SparkPlan> children;

  /** Limits a column to a key of one broadcast. The probes are in the order of the children. */
  record Probe(Term.Column column, BroadcastMode mode, BroadcastKey key) {}

  /** Public because Spark copies operators by reflection. */
  public RuntimeFilterExec(List<Probe> probes, Seq<SparkPlan> children) {
    this.probes = probes;
    this.children = children;
  }

  /** Adds a filter to a scan, which may have some already, if the key is one of its columns. */
  static SparkPlan filter(SparkPlan node, Expression key, RuntimeFilters.Source source) {
    List<Probe> probes = new ArrayList<>();
    List<SparkPlan> children = new ArrayList<>(List.of(node));
    if (node instanceof RuntimeFilterExec filtered) {
      probes.addAll(filtered.probes);
      children = new ArrayList<>(asJava(filtered.children));
    }
    WinnowScanExec scan = (WinnowScanExec) children.get(0);
    Term.Column column = new ScanColumns(scan).column(key);
    if (column == null
        || scan.source().scan().query().hasLimit()
        || probes.size() == MAX_BROADCASTS) {
      return node;
    }
    Probe probe = new Probe(column, source.mode(), source.key());
    for (int i = 0; i < probes.size(); i++) {
      if (probes.get(i).equals(probe) && children.get(i + 1).fastEquals(source.build())) {
        return node;
      }
    }
    probes.add(probe);
    children.add(source.build());
    children.set(0, scan.with(scan.source().filteredAtRuntime(column)));
    return Plans.inPlaceOf(node, new RuntimeFilterExec(List.copyOf(probes), Seqs.of(children)));
  }

  public WinnowScanExec scan() {
    return (WinnowScanExec) children.head();
  }

  /** Whether the broadcasts have run. */
  boolean hasKeys() {
    return asJava(children).stream()
        .skip(1)
        .allMatch(child -> child instanceof QueryStageExec stage && stage.isMaterialized());
  }

  /** Waits for the broadcasts, and gives the filter that their keys make. */
  public Filter keys() {
    Estimates estimates = scan().source().scan().plan().estimates();
    List<Filter> filters = new ArrayList<>();
    for (Probe probe : probes) {
      HashedRelation table =
          children.apply(filters.size() + 1).<HashedRelation>executeBroadcast().value();
      filters.add(probe.key().filter(table.asReadOnlyCopy(), probe.column(), estimates));
    }
    return Filter.and(filters);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return scan().batches(keys());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return scan().doExecute();
  }

  @Override
  public boolean supportsColumnar() {
    return children.head().supportsColumnar();
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    List<Distribution> needs = new ArrayList<>(List.of(UnspecifiedDistribution$.MODULE$));
    probes.forEach(probe -> needs.add(new BroadcastDistribution(probe.mode())));
    return Seqs.of(needs);
  }

  @Override
  public Seq<Attribute> output() {
    return children.head().output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return children.head().outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return children.head().outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return children;
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new RuntimeFilterExec(probes, plans);
  }

  @Override
  public SparkPlan doCanonicalize() {
    List<Probe> canonical =
        probes.stream()
            .map(probe -> new Probe(probe.column(), probe.mode().canonicalized(), probe.key()))
            .toList();
    return new RuntimeFilterExec(canonical, children.map(SparkPlan::canonicalized).toList());
  }

  @Override
  public String nodeName() {
    return "WinnowJoinKeys";
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(probes, children);
  }

  @Override
  protected List<String> details() {
    return List.of("Keys For: " + probes.stream().map(probe -> probe.column().name()).toList());
  }
}
