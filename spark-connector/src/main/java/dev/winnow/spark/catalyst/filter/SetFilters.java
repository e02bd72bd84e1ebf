package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.spark.vector.SparkValues;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.ArraysOverlap;
import org.apache.spark.sql.catalyst.expressions.BinaryExpression;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.jspecify.annotations.Nullable;

/** Tests an expression for a set of values, on the columns beneath it as far as possible. */
final class SetFilters {
  /** Longer lists are not worth rewriting value by value. */
  private static final int MAX_POINTS = 1000;

  private final Terms terms;

  SetFilters(Terms terms) {
    this.terms = terms;
  }

  /** Passes exactly the rows whose value is in the set. Null if the subject cannot be a term. */
  @Nullable Filter in(Expression tested, ValueSet values) {
    Expression subject = Terms.withoutWidening(tested);
    CharPadding padding = CharPadding.of(subject);
    ValueSet stored = padding == null ? null : padding.storedValues(values, MAX_POINTS);
    if (padding != null && stored != null) {
      return in(padding.column(), stored);
    }
    Term term = terms.of(subject);
    if (term instanceof Term.Column column) {
      return Filter.in(column.type().isStructType() ? withOneLeaf(column) : column, values);
    }
    return term == null
        ? null
        : Filter.and(List.of(implied(subject, values), Filter.in(term, values)));
  }

  /** The filter of a search in an array for constants, or null for any other predicate. */
  @Nullable Filter anyElement(Expression predicate) {
    if (predicate instanceof ArrayContains search && search.right() instanceof Literal wanted) {
      return anyElement(search.left(), Collections.singletonList(wanted.value()));
    } else if (predicate instanceof ArraysOverlap search
        && search.right() instanceof Literal wanted
        && wanted.value() instanceof ArrayData constants) {
      DataType type = ((ArrayType) wanted.dataType()).elementType();
      return anyElement(search.left(), Arrays.asList(constants.toObjectArray(type)));
    }
    return null;
  }

  private @Nullable Filter anyElement(Expression array, Collection<?> constants) {
    DataType type = ((ArrayType) array.dataType()).elementType();
    return SparkValues.isOrdered(type)
        ? anyElement(array, ValueTest.equalTo(constants, type))
        : null;
  }

  private @Nullable Filter anyElement(Expression array, ValueSet values) {
    Term term = terms.of(array);
    if (term == null) {
      return null;
    }
    return values.hasNoValue() ? Filter.FALSE : new Filter.AnyElement(term, values);
  }

  /** Holds for every row whose value is in the set, and can be answered by more indexes. */
  private Filter implied(Expression tested, ValueSet values) {
    Expression subject = Terms.withoutWidening(tested);
    Term.Column column = terms.column(subject);
    if (column != null) {
      return Filter.in(column, values);
    } else if (values.hasNull() || values.hasEveryValue()) {
      return Filter.TRUE;
    } else if (subject instanceof Substring part) {
      return prefixes(part, values);
    } else if (subject instanceof GetMapValue || subject instanceof ElementAt) {
      BinaryExpression lookup = (BinaryExpression) subject;
      boolean hasDefault =
          subject instanceof ElementAt at && at.defaultValueOutOfBound().isDefined();
      return hasDefault ? Filter.TRUE : element(lookup.left(), lookup.right(), values);
    } else if (subject instanceof GetArrayItem item) {
      return element(item.child(), item.ordinal(), values);
    }
    MonotonicFunction function = MonotonicFunction.of(subject);
    return function == null ? Filter.TRUE : implied(function.input(), function.inputsFor(values));
  }

  private Filter prefixes(Substring part, ValueSet values) {
    List<Value> points = values.points(MAX_POINTS);
    if (points == null || !part.pos().equals(new Literal(1, DataTypes.IntegerType))) {
      return Filter.TRUE;
    }
    return Filter.or(
        points.stream()
            .map(prefix -> implied(part.str(), ValueSet.startingWith(prefix.asBytes())))
            .toList());
  }

  /** Bloom filters hold the elements of an array, and the keys or the values of a map. */
  private Filter element(Expression container, Expression key, ValueSet values) {
    if (terms.column(container) == null || values.points(MAX_POINTS) == null) {
      return Filter.TRUE;
    }
    if (!(container.dataType() instanceof MapType)) {
      return Objects.requireNonNullElse(anyElement(container, values), Filter.TRUE);
    }
    Filter hasKey =
        key instanceof Literal constant
            ? anyElement(new MapKeys(container), Collections.singletonList(constant.value()))
            : null;
    Filter hasValue = anyElement(new MapValues(container), values);
    return Filter.and(Stream.of(hasKey, hasValue).filter(Objects::nonNull).toList());
  }

  /** Only nullness is asked of a struct, and any one of its leaves tells that. */
  private static Term.Column withOneLeaf(Term.Column column) {
    return column.prunedTo(withOneLeaf(column.field()).type());
  }

  private static Types.NestedField withOneLeaf(Types.NestedField field) {
    if (!field.type().isStructType() || field.type().asStructType().fields().isEmpty()) {
      return field;
    }
    Types.NestedField first = field.type().asStructType().fields().get(0);
    return Types.NestedField.from(field).ofType(Types.StructType.of(withOneLeaf(first))).build();
  }
}
