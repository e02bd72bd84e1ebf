package dev.winnow.spark.catalyst.table;

import dev.winnow.spark.catalog.StagedWinnowTable;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.generated.OmissionRule;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.types.SchemaMerge;
import dev.winnow.spark.write.WriteOptions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Writes a DataFrame to a table object, which Spark's own writers can do only by a name. */
public final class FrameWriter {
  private FrameWriter() {}

  /** The columns of a table that is made from the rows. */
  public static StructType columnsFor(Dataset<Row> rows) {
    return CharVarcharUtils.getRawSchema(
            org.apache.spark.sql.catalyst.util.package$.MODULE$.removeInternalMetadata(
                rows.schema()),
            SQLConf.get())
        .asNullable();
  }

  /** Appends to or overwrites a table that exists, if it has the layout that was declared. */
  public static void write(
      Dataset<Row> rows,
      WinnowTable table,
      TableDeclaration declared,
      CaseInsensitiveStringMap options,
      boolean overwrite) {
    WriteOptions given = WriteOptions.of(options.asCaseSensitiveMap());
    if (given.isCommittedIn(table.readVersion())) {
      return;
    }
    String conflict = declared.layoutConflict(table.readVersion());
    if (conflict != null) {
      throw new IllegalArgumentException(
          "Cannot write to "
              + table.name()
              + ": "
              + conflict
              + ". Leave that out of the write, or overwrite the table with overwriteSchema=true");
    }
    WinnowTable target = given.mergeSchema() ? table.withMergedSchema(rows.schema()) : table;
    SchemaMerge.requireExact(target.schema(), rows.schema());
    StructType complete = SchemaMerge.withMissingFields(target.schema(), rows.schema());
    run(complete.equals(rows.schema()) ? rows : rows.to(complete), target, options, overwrite);
  }

  /** Fills a new table, and publishes it if that succeeds. */
  public static void create(
      Dataset<Row> rows,
      StagedWinnowTable table,
      CaseInsensitiveStringMap options,
      boolean overwrite) {
    try {
      run(rows, table, options, overwrite);
      table.commitStagedChanges();
    } finally {
      table.abortStagedChanges();
    }
  }

  private static void run(
      Dataset<Row> rows, Table table, CaseInsensitiveStringMap options, boolean overwrite) {
    DataSourceV2Relation relation =
        DataSourceV2Relation.create(table, Option.empty(), Option.empty(), options, Option.empty());
    LogicalPlan query = rows.queryExecution().analyzed();
    var all =
        scala.collection.immutable.Map.from(
            CollectionConverters.asScala(options.asCaseSensitiveMap()));
    LogicalPlan write =
        overwrite
            ? OverwriteByExpression.byName(relation, query, Literal.TrueLiteral(), all)
            : AppendData.byName(relation, query, all);
    rows.sparkSession()
        .sessionState()
        .executePlan(new OmissionRule(rows.sparkSession()).apply(write), CommandExecutionMode.ALL())
        .assertCommandExecuted();
  }
}
