package dev.winnow.spark.catalyst.filter;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Product;

/**
 * Spells out all that a bound expression's values depend on. The text holds no column name and is
 * the same in every process, since expression indexes are found by it.
 */
final class Identity {
  private final List<Term.Column> inputs;
  private final StringBuilder text = new StringBuilder();
  private final Map<ExprId, Integer> variables = new HashMap<>();
  private boolean isComplete = true;

  private Identity(List<Term.Column> inputs) {
    this.inputs = inputs;
  }

  /** Null if the expression holds an object that cannot be spelled out. */
  static @Nullable String of(Expression bound, List<Term.Column> inputs) {
    Identity identity = new Identity(inputs);
    identity.write(bound);
    ValueSettings.readBy(identity.text)
        .forEach((name, value) -> identity.writeCall(name, List.of(value)));
    return identity.isComplete ? identity.text.toString() : null;
  }

  private void write(@Nullable Object part) {
    if (part instanceof Expression expression) {
      writeExpression(expression);
    } else if (part instanceof DataType type) {
      text.append(type.catalogString());
    } else if (part instanceof byte[] bytes) {
      text.append('x').append(HexFormat.of().formatHex(bytes));
    } else if (part instanceof UTF8String string) {
      write(string.getBytes());
    } else if (part instanceof String string) {
      text.append(string.length()).append('"').append(string);
    } else if (part instanceof Class<?> code) {
      text.append(code.getName());
    } else if (part instanceof scala.collection.Set<?> set) {
      writeSet(set);
    } else if (part instanceof scala.collection.Iterable<?> items) {
      writeCall("", asJava(items));
    } else if (part instanceof QueryContext) {
      text.append("context");
    } else if (isScalar(part)) {
      text.append(part);
    } else if (part instanceof Product product) {
      writeProduct(product);
    } else if (part instanceof BoundFunction function) {
      write(function.canonicalName());
    } else {
      isComplete = false;
    }
  }

  private static boolean isScalar(@Nullable Object part) {
    return part == null
        || part instanceof Number
        || part instanceof Decimal
        || part instanceof Boolean
        || part instanceof Character
        || part instanceof CalendarInterval
        || part instanceof AbstractDataType
        || part instanceof scala.Enumeration.Value;
  }

  private void writeExpression(Expression expression) {
    if (expression instanceof BoundReference input) {
      Term.Column column = inputs.get(input.ordinal());
      text.append('#');
      text.append(
          TypeUtil.indexById(Types.StructType.of(column.field())).keySet().stream()
              .sorted()
              .toList());
      write(input.dataType());
    } else if (expression instanceof Literal literal) {
      write(literal.dataType());
      writeValue(literal.value(), literal.dataType());
    } else if (expression instanceof NamedLambdaVariable variable) {
      text.append('$').append(variables.computeIfAbsent(variable.exprId(), id -> variables.size()));
    } else if (expression instanceof Cast cast && !cast.needsTimeZone()) {
      writeCall("Cast", List.of(cast.child(), cast.dataType(), cast.evalMode()));
    } else {
      writeProduct(expression);
    }
  }

  private void writeValue(@Nullable Object value, DataType type) {
    if (value instanceof ArrayData array && type instanceof ArrayType list) {
      text.append('[');
      for (int i = 0; i < array.numElements(); i++) {
        writeValue(array.isNullAt(i) ? null : array.get(i, list.elementType()), list.elementType());
        text.append(',');
      }
      text.append(']');
    } else if (value instanceof MapData entries && type instanceof MapType map) {
      writeValue(entries.keyArray(), ArrayType.apply(map.keyType()));
      writeValue(entries.valueArray(), ArrayType.apply(map.valueType()));
    } else if (value instanceof InternalRow row && type instanceof StructType struct) {
      for (int i = 0; i < struct.size(); i++) {
        DataType field = struct.fields()[i].dataType();
        writeValue(row.isNullAt(i) ? null : row.get(i, field), field);
      }
    } else {
      writeCall("", Collections.singletonList(value));
    }
  }

  private void writeSet(scala.collection.Set<?> set) {
    List<String> members = new ArrayList<>();
    for (Object member : asJava(set)) {
      int start = text.length();
      write(member);
      members.add(text.substring(start));
      text.setLength(start);
    }
    Collections.sort(members);
    text.append(members);
  }

  private void writeProduct(Product product) {
    List<Object> arguments = new ArrayList<>();
    asJava(product.productIterator()).forEachRemaining(arguments::add);
    writeCall(product.productPrefix(), arguments);
  }

  private void writeCall(String name, Iterable<?> arguments) {
    text.append(name).append('(');
    for (Object argument : arguments) {
      write(argument);
      text.append(',');
    }
    text.append(')');
  }
}
