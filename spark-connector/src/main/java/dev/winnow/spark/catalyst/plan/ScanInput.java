package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.scan.WinnowScan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/**
 * The input of an aggregate or a sort that is a scan under nothing but pure projections.
 *
 * @param projects the highest first
 */
record ScanInput(WinnowScan scan, List<Project> projects) {
  /** Null for any other input. */
  static @Nullable ScanInput of(LogicalPlan operator) {
    LogicalPlan input = operator.children().head();
    List<Project> projects = new ArrayList<>();
    while (input instanceof Project project && project.expressions().forall(BuiltIns::isPure)) {
      projects.add(project);
      input = project.child();
    }
    return input instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof WinnowScan scan
        ? new ScanInput(scan, projects)
        : null;
  }

  Terms terms() {
    return new Terms(scan.version().schema());
  }

  /** An expression of the operator, in terms of the scan's columns. */
  Expression inline(Expression expression) {
    Expression inlined = expression instanceof Alias alias ? alias.child() : expression;
    for (Project project : projects) {
      inlined = inline(inlined, project);
    }
    return inlined;
  }

  private static Expression inline(Expression expression, Project project) {
    if (expression instanceof AttributeReference attribute) {
      for (NamedExpression column : asJava(project.projectList())) {
        if (column instanceof Alias alias && alias.exprId().equals(attribute.exprId())) {
          return alias.child();
        }
      }
    }
    return expression.mapChildren(child -> inline(child, project));
  }
}
