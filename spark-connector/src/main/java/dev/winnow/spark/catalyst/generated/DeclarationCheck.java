package dev.winnow.spark.catalyst.generated;

import dev.winnow.spark.WinnowCatalog;
import dev.winnow.spark.WinnowSessionCatalog;
import dev.winnow.spark.catalyst.index.StoredTerms;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.util.GeneratedColumn$;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Looks at the generated columns of a CREATE or REPLACE TABLE before Spark's planner does, whose
 * own check fails with an internal error on an aggregate, a window or a generator.
 */
public final class DeclarationCheck extends AbstractFunction1<LogicalPlan, BoxedUnit> {
  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    if ((plan instanceof CreateTable || plan instanceof ReplaceTable)
        && plan.children().head() instanceof ResolvedIdentifier name
        && (name.catalog() instanceof WinnowCatalog
            || name.catalog() instanceof WinnowSessionCatalog)) {
      StructType columns = ((V2CreateTablePlan) plan).tableSchema();
      for (StructField column : columns.fields()) {
        GeneratedColumn$.MODULE$
            .getGenerationExpression(column)
            .foreach(sql -> check(column, sql, columns));
      }
    }
    return BoxedUnit.UNIT;
  }

  private static BoxedUnit check(StructField column, String sql, StructType columns) {
    try {
      Formula.of(column, sql, StoredTerms.currentSettings(), columns);
    } catch (Exception e) {
      // Spark says best why an expression does not resolve.
      if (!(e instanceof AnalysisException)) {
        throw e;
      }
    }
    return BoxedUnit.UNIT;
  }
}
