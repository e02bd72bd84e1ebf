package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.scan.WinnowScan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.jspecify.annotations.Nullable;

/**
 * The input of an aggregate or a sort that is a scan under nothing but pure projections.
 *
 * @param projects the highest first
 */
record ScanInput(WinnowScan scan, List<Project> projects) {
  /** Null for any other input. */
  static @Nullable ScanInput of(LogicalPlan operator) {
    return from(operator.children().head());
  }

  /** The input whose highest node is the given one, or null. */
  static @Nullable ScanInput from(LogicalPlan top) {
    LogicalPlan input = top;
    List<Project> projects = new ArrayList<>();
    while (input instanceof Project project && project.expressions().forall(BuiltIns::isPure)) {
      projects.add(project);
      input = project.child();
    }
    WinnowScan scan = Relations.scanOf(input);
    return scan != null ? new ScanInput(scan, projects) : null;
  }

  Terms terms() {
    return new Terms(scan.version().schema());
  }

  /** An expression of the operator, in terms of the scan's columns. */
  Expression inline(Expression expression) {
    return Aliases.inline(expression instanceof Alias alias ? alias.child() : expression, projects);
  }
}
