package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.write.ChangeFeed;
import dev.winnow.spark.write.WriteOptions;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Points a write with {@code mergeSchema} at the table as it will be, and one with {@code
 * delete_when} at a table that takes its feed. This runs among the hint rules, because the
 * resolution that follows them refuses a column that the table lacks.
 */
public final class MergeSchemaRule extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public MergeSchemaRule(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(PartialFunction.fromFunction(this::rewrite));
  }

  private LogicalPlan rewrite(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write) {
      DataSourceV2Relation merged =
          merged((LogicalPlan) write.table(), optionsOf(write), write.query(), write.isByName());
      return merged == null ? plan : (LogicalPlan) write.withNewTable(merged);
    }
    if (plan instanceof InsertIntoStatement insert
        && insert.userSpecifiedCols().isEmpty()
        && (insert.byName() || insert.partitionSpec().values().forall(value -> value.isEmpty()))) {
      DataSourceV2Relation merged =
          merged(insert.table(), Map.of(), insert.query(), insert.byName());
      return merged == null
          ? plan
          : insert.copy(
              merged,
              insert.partitionSpec(),
              insert.userSpecifiedCols(),
              insert.query(),
              insert.overwrite(),
              insert.ifPartitionNotExists(),
              insert.byName());
    }
    return plan;
  }

  /** Null unless the write has such an option, is to a Winnow table, and brings something new. */
  private @Nullable DataSourceV2Relation merged(
      LogicalPlan target, Map<String, String> writeOptions, LogicalPlan query, boolean isByName) {
    Map<String, String> options = new HashMap<>(writeOptions);
    if (target instanceof UnresolvedRelation name) {
      options.putAll(name.options().asCaseSensitiveMap());
    }
    CaseInsensitiveStringMap given = new CaseInsensitiveStringMap(options);
    if (!given.containsKey(WriteOptions.MERGE_SCHEMA)
        && !given.containsKey(WriteOptions.DELETE_WHEN)) {
      return null;
    }
    LogicalPlan resolved = resolve(target);
    resolved = resolved instanceof SubqueryAlias alias ? alias.child() : resolved;
    if (!(resolved instanceof DataSourceV2Relation relation
        && relation.table() instanceof WinnowTable table)) {
      return null;
    }
    LogicalPlan rows = resolve(query);
    if (!rows.resolved()) {
      return null;
    }
    StructType columns = table.schema();
    StructType incoming = isByName ? rows.schema() : byPosition(rows.schema(), columns);
    WriteOptions write = WriteOptions.of(options);
    WinnowTable merged = write.mergeSchema() ? table.withMergedSchema(incoming) : table;
    String deleteWhen = write.deleteWhen();
    if (deleteWhen != null) {
      merged = merged.taking(ChangeFeed.columns(merged.readVersion(), incoming, deleteWhen));
    }
    return merged.schema().equals(columns)
        ? null
        : DataSourceV2Relation.create(
            merged,
            relation.catalog(),
            relation.identifier(),
            relation.options(),
            relation.timeTravelSpec());
  }

  private LogicalPlan resolve(LogicalPlan plan) {
    return plan.resolved() ? plan : spark.sessionState().analyzer().execute(plan);
  }

  /** By position, only the columns past the table's last are new; the others are cast as usual. */
  private static StructType byPosition(StructType incoming, StructType table) {
    StructField[] fields = incoming.fields().clone();
    System.arraycopy(table.fields(), 0, fields, 0, Math.min(fields.length, table.size()));
    return new StructType(fields);
  }

  private static Map<String, String> optionsOf(V2WriteCommand write) {
    if (write instanceof AppendData append) {
      return CollectionConverters.asJava(append.writeOptions());
    } else if (write instanceof OverwriteByExpression overwrite) {
      return CollectionConverters.asJava(overwrite.writeOptions());
    }
    return write instanceof OverwritePartitionsDynamic dynamic
        ? CollectionConverters.asJava(dynamic.writeOptions())
        : Map.of();
  }
}
