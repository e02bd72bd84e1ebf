package dev.winnow.spark;

import dev.winnow.spark.catalyst.change.ChangeRule;
import dev.winnow.spark.catalyst.filter.HasToken;
import dev.winnow.spark.catalyst.filter.SubqueryGuardRule;
import dev.winnow.spark.catalyst.generated.DeclarationCheck;
import dev.winnow.spark.catalyst.generated.OmissionRule;
import dev.winnow.spark.catalyst.parser.WinnowParser;
import dev.winnow.spark.catalyst.table.DescribeRule;
import dev.winnow.spark.catalyst.table.ForeignSaveRule;
import dev.winnow.spark.catalyst.table.TransformNamesRule;
import dev.winnow.spark.catalyst.write.MergeSchemaRule;
import dev.winnow.spark.catalyst.write.OverwriteRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** What {@code spark.sql.extensions} adds to a session: Winnow's statements and planner rules. */
public final class WinnowExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(OmissionRule::new);
    extensions.injectHintResolutionRule(MergeSchemaRule::new);
    extensions.injectPostHocResolutionRule(session -> new OverwriteRule());
    extensions.injectParser((session, next) -> new WinnowParser(next));
    extensions.injectPostHocResolutionRule(session -> new DescribeRule());
    extensions.injectResolutionRule(session -> new ChangeRule());
    extensions.injectCheckRule(session -> new DeclarationCheck());
    HasToken.register(extensions);
    extensions.injectPreCBORule(session -> new SubqueryGuardRule());
    extensions.injectPostHocResolutionRule(session -> new TransformNamesRule());
    extensions.injectPostHocResolutionRule(ForeignSaveRule::new);
    return BoxedUnit.UNIT;
  }
}
