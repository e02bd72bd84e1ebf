package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The stored atomic columns that a scan returns, nested ones too, as a plan refers to them. */
public final class ScanColumns {
  private final WinnowScanExec scan;
  private final Map<Integer, Expression> byFieldId = new LinkedHashMap<>();

  public ScanColumns(WinnowScanExec scan) {
    this.scan = scan;
    Query query = scan.source().scan().query();
    Aggregation aggregation = query.aggregation();
    List<? extends Term> terms = aggregation == null ? query.columns() : aggregation.keys();
    List<Attribute> output = new ArrayList<>(asJava(scan.output()));
    for (int i = 0; i < terms.size(); i++) {
      if (terms.get(i) instanceof Term.Column column) {
        add(column.field(), output.get(i));
      }
    }
  }

  private void add(Types.NestedField field, Expression expression) {
    if (field.type().isStructType() && expression.dataType() instanceof StructType) {
      List<Types.NestedField> fields = field.type().asStructType().fields();
      for (int i = 0; i < fields.size(); i++) {
        add(fields.get(i), new GetStructField(expression, i, Option.apply(fields.get(i).name())));
      }
    } else if (SparkValues.isOrdered(expression.dataType())
        && scan.source().scan().version().schema().findField(field.fieldId()) != null) {
      byFieldId.putIfAbsent(field.fieldId(), expression);
    }
  }

  /** Null if the scan lacks the column, or Spark compares it in another way than the files do. */
  @Nullable Expression expression(Term.Column column) {
    return byFieldId.get(column.fieldId());
  }

  public Term.@Nullable Column column(Expression expression) {
    return byFieldId.entrySet().stream()
        .filter(entry -> entry.getValue().semanticEquals(expression))
        .map(entry -> Term.Column.of(scan.source().scan().version().schema(), entry.getKey()))
        .findFirst()
        .orElse(null);
  }
}
