package dev.winnow.spark.catalyst.change;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.change.Action;
import dev.winnow.spark.change.ChangeJob;
import dev.winnow.spark.change.Retries;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.write.RowDeletion;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/**
 * Runs a resolved DELETE, UPDATE or MERGE. It has no children, since each attempt is planned anew.
 */
public final class ChangeCommand extends LogicalPlan implements RunnableCommand {
  private final transient LogicalPlan command;
  private final boolean isExplained;

  /** Public because Spark copies operators by reflection. */
  public ChangeCommand(LogicalPlan command, boolean isExplained) {
    this.command = command;
    this.isExplained = isExplained;
  }

  @Override
  public Seq<Row> run(org.apache.spark.sql.SparkSession session) {
    SparkSession spark = (SparkSession) session;
    Statement statement = Statement.of(ComputeCurrentTime.apply(command));
    WinnowTable table = statement.table();
    table.requireChangeable();
    Retries.run(table, latest -> attempt(spark, statement, latest));
    refreshCaches(spark, statement.target());
    return Seqs.of(List.of());
  }

  private static void attempt(SparkSession spark, Statement statement, WinnowTable table) {
    TableVersion version = table.readVersion();
    Dataset<Row> rows = Dataset.ofRows(spark, new ChangePlanner(statement, version).plan());
    if (statement.source() != null) {
      try (MergeSource source = new MergeSource(spark, rows.queryExecution().analyzed())) {
        ChangeQuery query =
            new ChangeQuery(
                statement, Dataset.ofRows(spark, source.keep()), List.of(source.query()));
        new ChangeJob(table, query).run();
      }
      return;
    }
    ChangeQuery query = new ChangeQuery(statement, rows, List.of());
    WinnowScan scan = query.soleScan();
    if (scan != null && !statement.actions().contains(Action.UPDATE)) {
      RowDeletion.delete(table.name(), table.stored(), version, scan.query().filter());
    } else {
      new ChangeJob(table, query).run();
    }
  }

  private static void refreshCaches(SparkSession spark, DataSourceV2Relation target) {
    CacheManager caches = spark.sharedState().cacheManager();
    if (target.catalog().isEmpty() || target.identifier().isEmpty()) {
      caches.recacheByPlan(spark, target);
      return;
    }
    List<String> name = new ArrayList<>(List.of(target.catalog().get().name()));
    name.addAll(List.of(target.identifier().get().namespace()));
    name.add(target.identifier().get().name());
    caches.recacheTableOrView(spark, Seqs.of(name), false);
  }

  /** Spark describes every plan that it runs, so the query is planned for EXPLAIN alone. */
  @Override
  @SuppressWarnings({
    "rawtypes",
    "unchecked"
  }) // To Java, no Seq is both of the types that are inherited.
  public Seq innerChildren() {
    if (!isExplained) {
      return Seqs.of(List.of());
    }
    Statement statement = Statement.of(command);
    LogicalPlan plan = new ChangePlanner(statement, statement.table().readVersion()).plan();
    return Seqs.of(
        List.of(Dataset.ofRows(SparkSession.active(), plan).queryExecution().sparkPlan()));
  }

  @Override
  public Seq<Attribute> output() {
    return Seqs.of(List.of());
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Seqs.of(List.of());
  }

  @Override
  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> none) {
    return this;
  }

  /** EXPLAIN FORMATTED gives no details of inner children. */
  @Override
  public String verboseStringWithOperatorId() {
    return "\n" + formattedNodeName() + "\n" + treeString();
  }

  @Override
  public String nodeName() {
    return command instanceof MergeIntoTable
        ? "WinnowMerge"
        : command instanceof UpdateTable ? "WinnowUpdate" : "WinnowDelete";
  }

  @Override
  public String argString(int maxFields) {
    return requireNonNull(Statement.targetOf(command)).table().name();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return scala.collection.immutable.Map$.MODULE$.empty();
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Seqs.of(List.of(TreePattern.COMMAND()));
  }

  /** Scala's compiler would call this to set {@link #nodePatterns}. */
  @Override
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? command : isExplained;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ChangeCommand;
  }
}
