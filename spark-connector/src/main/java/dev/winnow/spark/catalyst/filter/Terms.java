package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.types.SparkTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/** Turns resolved Catalyst expressions over one table's columns into terms. */
public final class Terms {
  private final Schema schema;

  /** Attributes are matched to the schema's columns by their exact names. */
  public Terms(Schema schema) {
    this.schema = schema;
  }

  /**
   * The column that an expression names, or else a term that computes it. Null if it is not {@link
   * BuiltIns#isPure pure}, reads no column or an unknown one, or is a struct or a map.
   */
  public @Nullable Term of(Expression expression) {
    return of(expression, UnaryOperator.identity());
  }

  /** An equal term for values that are stored, which fails on a row whose value will not last. */
  public @Nullable Term lasting(Expression expression) {
    return of(expression, TimeOnlyGuard::around);
  }

  private @Nullable Term of(Expression expression, UnaryOperator<Expression> guard) {
    Term.Column column = column(expression);
    if (column != null) {
      return column;
    }
    Type type = storedType(expression.dataType());
    if (type == null || !BuiltIns.isPure(expression)) {
      return null;
    }
    Map<Term.Column, BoundReference> references = new LinkedHashMap<>();
    Expression bound = bind(expression, references);
    List<Term.Column> inputs = List.copyOf(references.keySet());
    String identity =
        inputs.isEmpty() || bound.references().nonEmpty() ? null : Identity.of(bound, inputs);
    if (identity == null) {
      return null;
    }
    List<DataType> inputTypes = references.values().stream().map(Expression::dataType).toList();
    return new Term.Expression(
        identity,
        describe(expression),
        inputs,
        type,
        new SparkEvaluator(guard.apply(bound), inputTypes, type));
  }

  /** The column or the field nested in structs that an expression names, if it does. */
  public Term.@Nullable Column column(Expression expression) {
    Types.NestedField field = field(expression);
    return field == null ? null : column(field, expression.dataType());
  }

  /** A field, narrowed to the nested fields that a Spark type names. */
  public Term.Column column(Types.NestedField field, DataType wanted) {
    return Term.Column.of(schema, field.fieldId())
        .prunedTo(SparkTypes.project(field.type(), wanted));
  }

  /** What lies under any conversions that leave each value in the form that the core holds. */
  public static Expression withoutWidening(Expression expression) {
    return expression instanceof UnscaledValue
            || (expression instanceof Cast cast && keepsValues(cast))
        ? withoutWidening(expression.children().head())
        : expression;
  }

  /** Whether an expression only names a column, or a field that lies in structs. */
  public static boolean isPath(Expression expression) {
    return expression instanceof Attribute
        || (expression instanceof GetStructField nested && isPath(nested.child()));
  }

  /** Whether a cast cannot fail, and gives each value the form that it had. */
  private static boolean keepsValues(Cast cast) {
    DataType from = cast.child().dataType();
    DataType to = cast.dataType();
    if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
      return narrow.scale() == wide.scale()
          && narrow.precision() <= wide.precision()
          && ValueTest.kind(narrow) == ValueTest.kind(wide);
    }
    return (from instanceof FloatType && to instanceof DoubleType)
        || (from instanceof IntegralType && to instanceof IntegralType && Cast.canUpCast(from, to));
  }

  /** An expression as a user would write it. */
  public static String describe(Expression expression) {
    return org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(
        withoutPadding(expression), false);
  }

  private static Expression withoutPadding(Expression node) {
    CharPadding padding = CharPadding.of(node);
    return padding != null ? padding.column() : node.mapChildren(Terms::withoutPadding);
  }

  private Types.@Nullable NestedField field(Expression expression) {
    if (expression instanceof AttributeReference attribute) {
      return schema.asStruct().field(attribute.name());
    } else if (expression instanceof GetStructField nested) {
      Types.NestedField parent = field(nested.child());
      return parent == null || !parent.type().isStructType()
          ? null
          : parent.type().asStructType().field(nested.childSchema().apply(nested.ordinal()).name());
    }
    return null;
  }

  private Expression bind(Expression expression, Map<Term.Column, BoundReference> references) {
    Term.Column column = column(expression);
    if (column == null) {
      return expression.mapChildren(child -> bind(child, references));
    }
    return references.computeIfAbsent(
        column, unused -> new BoundReference(references.size(), expression.dataType(), true));
  }

  private static @Nullable Type storedType(DataType type) {
    if (type instanceof ArrayType array) {
      Type element = storedType(array.elementType());
      return element == null ? null : Types.ListType.ofOptional(0, element);
    }
    return SparkTypes.storedType(type);
  }
}
