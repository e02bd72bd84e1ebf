package dev.winnow.spark.catalyst.generated;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.parser.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;

/**
 * Lets a write leave generated columns out, or give them as DEFAULT: it gets nulls there, and a
 * table that knows what they stand for. This runs among the hint rules, because the resolution that
 * follows them refuses too few columns.
 */
public final class OmissionRule extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public OmissionRule(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(PartialFunction.fromFunction(this::rewrite));
  }

  private LogicalPlan rewrite(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write) {
      Omission omission = omission((LogicalPlan) write.table(), write.query());
      if (omission == null) {
        return plan;
      }
      LogicalPlan rows =
          write.isByName() ? omission.byName(List.of()) : omission.byPosition(List.of());
      return omission.isEmpty()
          ? plan
          : (LogicalPlan) write.withNewTable(omission.table()).withNewQuery(rows);
    } else if (plan instanceof InsertIntoStatement insert) {
      Omission omission = omission(insert.table(), insert.query());
      return omission == null ? plan : rewrite(insert, omission);
    } else if (plan instanceof UpdateTable || plan instanceof MergeIntoTable) {
      DataSourceV2Relation target = target(plan.children().head());
      return target == null
          ? plan
          : new ChangeOmissions(((WinnowTable) target.table()).readVersion(), this::resolve)
              .rewrite(plan);
    }
    return plan;
  }

  private static LogicalPlan rewrite(InsertIntoStatement insert, Omission omission) {
    List<String> fixed =
        asJava(insert.partitionSpec()).entrySet().stream()
            .filter(part -> part.getValue().isDefined())
            .map(Map.Entry::getKey)
            .toList();
    List<String> listed = new ArrayList<>(asJava(insert.userSpecifiedCols()));
    LogicalPlan rows;
    if (listed.isEmpty()) {
      rows = insert.byName() ? omission.byName(fixed) : omission.byPosition(fixed);
    } else {
      rows = omission.byList(listed, fixed);
    }
    return omission.isEmpty()
        ? insert
        : insert.copy(
            omission.table(),
            insert.partitionSpec(),
            Seqs.of(listed),
            rows,
            insert.overwrite(),
            insert.ifPartitionNotExists(),
            insert.byName());
  }

  private @Nullable Omission omission(LogicalPlan table, LogicalPlan query) {
    DataSourceV2Relation target = target(table);
    // A table that has been told of an omission shows that this rule has run already.
    return target == null || !((WinnowTable) target.table()).omitted().isEmpty()
        ? null
        : new Omission(target, query, this::resolve);
  }

  /** Null unless it is a Winnow table with generated columns. */
  private @Nullable DataSourceV2Relation target(LogicalPlan table) {
    LogicalPlan named = table.collectLeaves().head();
    // Resolving a table of another format could list its files.
    if (named instanceof UnresolvedRelation name
        && !spark.sessionState().catalog().isTempView(name.multipartIdentifier())
        && !hasGeneratedColumns(TableName.of(asJava(name.multipartIdentifier())).findOurs())) {
      return null;
    }
    LogicalPlan resolved = resolve(table);
    return !resolved.exists(node -> node instanceof View view && !isPlain(view))
            && resolved.collectLeaves().head() instanceof DataSourceV2Relation relation
            && hasGeneratedColumns(relation.table())
        ? relation
        : null;
  }

  /** A view that adds nothing is how SQL names a DataFrame that was loaded from a path. */
  private static boolean isPlain(View view) {
    return EliminateSubqueryAliases.apply(view.child()) instanceof DataSourceV2Relation;
  }

  private static boolean hasGeneratedColumns(@Nullable Table table) {
    return table instanceof WinnowTable ours && !GeneratedColumn.of(ours.readVersion()).isEmpty();
  }

  private LogicalPlan resolve(LogicalPlan plan) {
    return plan.resolved() ? plan : spark.sessionState().analyzer().execute(plan);
  }
}
