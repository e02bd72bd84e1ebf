package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.types.SchemaMerge;
import dev.winnow.spark.write.ChangeFeed;
import dev.winnow.spark.write.WriteOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.Metadata;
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
      Merge merge =
          merge(
              (LogicalPlan) write.table(),
              optionsOf(write),
              write.query(),
              (rows, table) -> write.isByName() ? rows : byPosition(rows, List.of(table.fields())));
      return merge == null
          ? plan
          : (LogicalPlan)
              write
                  .withNewTable((NamedRelation) merge.table())
                  .withNewQuery(merge.query(write.isByName()));
    }
    if (plan instanceof InsertIntoStatement insert) {
      Merge merge =
          merge(
              insert.table(),
              Map.of(),
              insert.query(),
              (rows, table) -> named(insert, rows, table));
      return merge == null
          ? plan
          : insert.copy(
              merge.table(),
              insert.partitionSpec(),
              insert.userSpecifiedCols(),
              merge.query(insert.byName()),
              insert.overwrite(),
              insert.ifPartitionNotExists(),
              insert.byName());
    }
    return plan;
  }

  private record Merge(LogicalPlan table, StructType columns, LogicalPlan rows) {
    /** Spark fills in the columns that rows lack, but not the nested fields. */
    LogicalPlan query(boolean isByName) {
      StructType complete = SchemaMerge.withMissingFields(columns, rows.schema());
      return isByName && !complete.equals(rows.schema())
          ? Project.matchSchema(rows, complete, SQLConf.get())
          : rows;
    }
  }

  /**
   * Null unless the write has such an option and is to a Winnow table.
   *
   * @param naming from the query's columns and the table's, gives the columns that are written
   */
  private @Nullable Merge merge(
      LogicalPlan target,
      Map<String, String> writeOptions,
      LogicalPlan query,
      BinaryOperator<StructType> naming) {
    Map<String, String> options = new HashMap<>(writeOptions);
    if (target instanceof UnresolvedRelation name) {
      options.putAll(name.options().asCaseSensitiveMap());
    } else if (target instanceof DataSourceV2Relation relation) {
      options.putAll(relation.options().asCaseSensitiveMap());
    }
    CaseInsensitiveStringMap given = new CaseInsensitiveStringMap(options);
    if (!given.containsKey(WriteOptions.MERGE_SCHEMA)
        && !given.containsKey(WriteOptions.DELETE_WHEN)) {
      return null;
    }
    LogicalPlan resolved = resolve(target);
    // An alias lies above the relation, and a projection that pads CHAR columns.
    if (resolved.exists(node -> node instanceof View)
        || !(resolved.collectLeaves().head() instanceof DataSourceV2Relation relation
            && relation.table() instanceof WinnowTable table)) {
      return null;
    }
    LogicalPlan rows = resolve(query);
    if (!rows.resolved()) {
      return null;
    }
    StructType columns = table.schema();
    StructType incoming = naming.apply(rows.schema(), columns);
    WriteOptions write = WriteOptions.of(options);
    WinnowTable merged = write.mergeSchema() ? table.withMergedSchema(incoming) : table;
    String deleteWhen = write.deleteWhen();
    if (deleteWhen != null) {
      merged = merged.taking(ChangeFeed.columns(merged.readVersion(), incoming, deleteWhen));
    }
    return new Merge(
        merged.schema().equals(columns) ? target : Relations.withColumnsOf(relation, merged),
        merged.schema(),
        rows);
  }

  private LogicalPlan resolve(LogicalPlan plan) {
    return plan.resolved() ? plan : spark.sessionState().analyzer().execute(plan);
  }

  private static StructType named(InsertIntoStatement insert, StructType rows, StructType table) {
    if (insert.byName()) {
      return rows;
    }
    List<String> listed = CollectionConverters.asJava(insert.userSpecifiedCols());
    if (listed.isEmpty()) {
      // A static partition takes its value from the statement.
      return byPosition(
          rows,
          Arrays.stream(table.fields())
              .filter(
                  column ->
                      !insert
                          .partitionSpec()
                          .exists(part -> part._2().isDefined() && isNamed(column, part._1())))
              .toList());
    }
    StructField[] fields = rows.fields().clone();
    for (int at = 0; at < Math.min(fields.length, listed.size()); at++) {
      String name = listed.get(at);
      fields[at] =
          Arrays.stream(table.fields())
              .filter(column -> isNamed(column, name))
              .findFirst()
              .orElse(new StructField(name, fields[at].dataType(), true, Metadata.empty()));
    }
    return new StructType(fields);
  }

  private static boolean isNamed(StructField column, String name) {
    return (boolean) SQLConf.get().resolver().apply(column.name(), name);
  }

  /** By position, only the columns past the table's last are new; the others are cast as usual. */
  private static StructType byPosition(StructType rows, List<StructField> columns) {
    StructField[] fields = rows.fields().clone();
    for (int at = 0; at < Math.min(fields.length, columns.size()); at++) {
      fields[at] = columns.get(at);
    }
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
