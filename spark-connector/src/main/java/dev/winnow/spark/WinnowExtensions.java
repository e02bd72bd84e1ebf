package dev.winnow.spark;

import dev.winnow.spark.catalyst.write.MergeSchemaRule;
import dev.winnow.spark.catalyst.write.OverwriteRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** What {@code spark.sql.extensions} adds to a session: Winnow's statements and planner rules. */
public final class WinnowExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(MergeSchemaRule::new);
    extensions.injectPostHocResolutionRule(session -> new OverwriteRule());
    return BoxedUnit.UNIT;
  }
}
