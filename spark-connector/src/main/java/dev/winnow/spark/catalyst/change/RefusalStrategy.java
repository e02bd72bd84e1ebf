package dev.winnow.spark.catalyst.change;

import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Says why a statement on a Winnow table did not reach {@link ChangeRule}, where Spark would call
 * it unsupported.
 */
public final class RefusalStrategy extends SparkStrategy {
  public static final RefusalStrategy INSTANCE = new RefusalStrategy();

  private RefusalStrategy() {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    boolean needsRule = plan instanceof UpdateTable || plan instanceof MergeIntoTable;
    if (needsRule && plan.children().head().exists(node -> Relations.scanOf(node) != null)) {
      throw new UnsupportedOperationException(
          "UPDATE and MERGE need spark.sql.extensions=dev.winnow.spark.WinnowExtensions, and the name or path of the Winnow table itself, not of a query on it");
    }
    return Seqs.of(List.of());
  }
}
