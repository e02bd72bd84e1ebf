package dev.winnow.spark.catalyst.change;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.PartialFunction;
import scala.Tuple2;

/**
 * MERGE WITH SCHEMA EVOLUTION, as {@code mergeSchema} does it: committed with the rows. Spark
 * itself would alter the table while it analyses the statement, and narrow a column to the source's
 * type.
 */
final class SchemaEvolution {
  private SchemaEvolution() {}

  /** The same statement as a plain MERGE into a table that has the columns already. */
  static LogicalPlan apply(MergeIntoTable merge, DataSourceV2Relation target) {
    WinnowTable table =
        ((WinnowTable) target.table())
            .withMergedSchema(MergeIntoTable.sourceSchemaForSchemaEvolution(merge));
    DataSourceV2Relation evolved = Relations.withColumnsOf(target, table);
    List<Tuple2<Attribute, Attribute>> moves = new ArrayList<>();
    for (int i = 0; i < target.table().columns().length; i++) {
      moves.add(new Tuple2<>(target.output().apply(i), evolved.output().apply(i)));
    }
    LogicalPlan named =
        merge
            .targetTable()
            .transformUp(
                PartialFunction.fromFunction(
                    node -> node instanceof DataSourceV2Relation ? evolved : node));
    return new MergeIntoTable(
            named,
            merge.sourceTable(),
            merge.mergeCondition(),
            merge.matchedActions(),
            merge.notMatchedActions(),
            merge.notMatchedBySourceActions(),
            false)
        .rewriteAttrs(AttributeMap$.MODULE$.apply(Seqs.<Tuple2<Attribute, Attribute>>of(moves)));
  }
}
