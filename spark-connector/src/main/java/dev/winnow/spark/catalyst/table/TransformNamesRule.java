package dev.winnow.spark.catalyst.table;

import dev.winnow.spark.WinnowCatalog;
import dev.winnow.spark.WinnowSessionCatalog;
import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.expressions.ApplyTransform;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Lets a column in {@code truncate} or {@code bucket} be typed in any letter case. Spark does that
 * only for the transforms that it knows.
 */
public final class TransformNamesRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2CreateTablePlan create
        && plan.resolved()
        && create.name() instanceof ResolvedIdentifier name
        && (name.catalog() instanceof WinnowCatalog
            || name.catalog() instanceof WinnowSessionCatalog)) {
      List<Transform> given = CollectionConverters.asJava(create.partitioning());
      List<Transform> exact =
          given.stream()
              .map(
                  transform ->
                      transform instanceof ApplyTransform
                          ? exact(transform, create.tableSchema())
                          : transform)
              .toList();
      return exact.equals(given) ? plan : (LogicalPlan) create.withPartitioning(Seqs.of(exact));
    }
    return plan;
  }

  private static Transform exact(Transform transform, StructType schema) {
    return Expressions.apply(
        transform.name(),
        Arrays.stream(transform.arguments())
            .map(
                argument ->
                    argument instanceof NamedReference column ? exact(column, schema) : argument)
            .toArray(Expression[]::new));
  }

  private static NamedReference exact(NamedReference column, StructType schema) {
    List<String> path = new ArrayList<>();
    DataType type = schema;
    for (String part : column.fieldNames()) {
      StructField[] fields =
          type instanceof StructType struct ? struct.fields() : new StructField[0];
      Optional<StructField> field =
          Arrays.stream(fields)
              .filter(each -> (boolean) SQLConf.get().resolver().apply(each.name(), part))
              .findFirst();
      if (field.isEmpty()) {
        return column;
      }
      path.add(field.get().name());
      type = field.get().dataType();
    }
    return new FieldReference(Seqs.of(path));
  }
}
