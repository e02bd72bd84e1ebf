package dev.winnow.spark.catalyst.table;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.ddl.CreateStatement;
import dev.winnow.spark.ddl.GeneratedColumns;
import dev.winnow.spark.ddl.PropertyText;
import dev.winnow.spark.metadata.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ShowCreateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.DescribeTableExec;
import scala.Option;

/** Answers SHOW CREATE TABLE for a Winnow table, and adds its layout to DESCRIBE EXTENDED. */
public final class DescribeRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof ShowCreateTable show
        && show.child() instanceof ResolvedTable resolved
        && resolved.table() instanceof WinnowTable table) {
      String location =
          table.properties().containsKey(TableCatalog.PROP_EXTERNAL)
              ? table.stored().location()
              : null;
      return answer(
          plan,
          List.of(Rows.row(CreateStatement.of(table.readVersion()).text(table.name(), location))));
    }
    if (plan instanceof DescribeRelation describe
        && describe.isExtended()
        && describe.partitionSpec().isEmpty()
        && describe.relation() instanceof ResolvedTable resolved
        && resolved.table() instanceof WinnowTable table) {
      List<InternalRow> rows =
          new ArrayList<>(
              List.of(new DescribeTableExec(plan.output(), table, true).executeCollect()));
      rows.add(Rows.row("", "", ""));
      rows.add(Rows.row("# Layout", "", ""));
      PropertyText.known(table.readVersion())
          .forEach((property, value) -> rows.add(Rows.row(property.toString(), value, "")));
      Map<String, String> generated = GeneratedColumns.expressions(table.readVersion());
      if (!generated.isEmpty()) {
        rows.add(Rows.row("", "", ""));
        rows.add(Rows.row("# Generated Columns", "", ""));
        generated.forEach(
            (name, sql) -> rows.add(Rows.row(name, "GENERATED ALWAYS AS (" + sql + ")", "")));
        GeneratedColumns.settings(table.readVersion())
            .forEach((name, value) -> rows.add(Rows.row(name, value, "")));
      }
      return answer(plan, rows);
    }
    return plan;
  }

  private static LogicalPlan answer(LogicalPlan command, List<InternalRow> rows) {
    return new LocalRelation(command.output(), Seqs.of(rows), false, Option.empty());
  }
}
