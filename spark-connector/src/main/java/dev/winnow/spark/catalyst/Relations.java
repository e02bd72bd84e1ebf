package dev.winnow.spark.catalyst;

import dev.winnow.spark.scan.WinnowScan;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** Reads and makes the leaves of logical plans. */
public final class Relations {
  private Relations() {}

  /** Null unless the node is an optimised scan of a Winnow table. */
  public static @Nullable WinnowScan scanOf(LogicalPlan node) {
    return node instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof WinnowScan scan
        ? scan
        : null;
  }

  /** Another table behind the same attributes. */
  public static DataSourceV2Relation withTable(DataSourceV2Relation relation, Table table) {
    return relation.copy(
        table,
        relation.output(),
        relation.catalog(),
        relation.identifier(),
        relation.options(),
        relation.timeTravelSpec());
  }

  /** Another table under the same name and options, with new attributes for its own columns. */
  public static DataSourceV2Relation withColumnsOf(DataSourceV2Relation relation, Table table) {
    return DataSourceV2Relation.create(
        table,
        relation.catalog(),
        relation.identifier(),
        relation.options(),
        relation.timeTravelSpec());
  }

  /**
   * Rows of which the optimizer knows nothing but the columns. Knowing that there are none, it
   * would drop whatever is computed from them.
   */
  public static Dataset<Row> unknownRows(StructType columns) {
    SparkSession spark = SparkSession.active();
    return spark.internalCreateDataFrame(
        spark.sparkContext().emptyRDD(ClassTag.<InternalRow>apply(InternalRow.class)),
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns),
        false);
  }
}
