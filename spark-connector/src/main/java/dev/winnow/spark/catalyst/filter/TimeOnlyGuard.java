package dev.winnow.spark.catalyst.filter;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.winnow.spark.catalyst.Seqs;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.CsvToStructs;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.JsonToStructs;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XmlToStructs;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Some;

/**
 * Keeps today's date out of stored values. Spark reads a text such as {@code '10:00'} as that time
 * of the day on which it runs, so what is stored would be wrong tomorrow. It is public for the code
 * that Spark generates.
 */
public final class TimeOnlyGuard implements Serializable {
  private static final long serialVersionUID = 1L;

  private final DataType parsed;

  private TimeOnlyGuard(DataType parsed) {
    this.parsed = parsed;
  }

  /** The same values, except that it fails wherever it would read a time with no date. */
  public static Expression around(Expression expression) {
    Expression node = expression.mapChildren(TimeOnlyGuard::around);
    if (!readsText(node) || !node.dataType().existsRecursively(TimestampType.class::isInstance)) {
      return node;
    }
    Expression passes =
        new Invoke(
            new Literal(new TimeOnlyGuard(node.dataType()), new ObjectType(TimeOnlyGuard.class)),
            "passes",
            DataTypes.BooleanType,
            Seqs.of(List.of(CreateStruct.apply(Seqs.<Expression>of(List.of(texts(node)))))),
            Seqs.of(List.of()),
            false,
            false,
            true);
    return new If(passes, node, new Literal(null, node.dataType()));
  }

  private static boolean readsText(Expression node) {
    return node instanceof Cast cast
        ? cast.child()
            .dataType()
            .existsRecursively(type -> type instanceof StringType || type instanceof VariantType)
        : node instanceof VariantGet
            || node instanceof JsonToStructs
            || node instanceof CsvToStructs
            || node instanceof XmlToStructs;
  }

  /** The same conversion, with the text of each timestamp in its place. */
  private static Expression texts(Expression node) {
    List<Object> arguments = new ArrayList<>();
    asJava(node.productIterator()).forEachRemaining(argument -> arguments.add(asText(argument)));
    return node.makeCopy(arguments.toArray());
  }

  private static Object asText(Object argument) {
    if (argument instanceof DataType type) {
      return type.transformRecursively(
          asScala(Map.of(DataTypes.TimestampType, DataTypes.StringType)));
    }
    return argument instanceof Some<?> optional ? new Some<>(asText(optional.get())) : argument;
  }

  /** Takes a row whose one field is the value with texts for timestamps. True unless it throws. */
  public boolean passes(InternalRow row) {
    check(row, 0, parsed);
    return true;
  }

  private static void check(SpecializedGetters values, int at, DataType parsed) {
    if (values.isNullAt(at)) {
      return;
    }
    if (parsed instanceof TimestampType && isTimeOnly(values.getUTF8String(at))) {
      throw new IllegalArgumentException(
          "The text '%s' has no date, so as a TIMESTAMP it is another value each day and cannot be stored in a generated column. Add the date, or declare the column with a format, as in to_timestamp(s, 'HH:mm')"
              .formatted(values.getUTF8String(at)));
    } else if (parsed instanceof StructType struct) {
      InternalRow row = values.getStruct(at, struct.size());
      for (int i = 0; i < struct.size(); i++) {
        check(row, i, struct.fields()[i].dataType());
      }
    } else if (parsed instanceof ArrayType array) {
      checkAll(values.getArray(at), array.elementType());
    } else if (parsed instanceof MapType map) {
      checkAll(values.getMap(at).keyArray(), map.keyType());
      checkAll(values.getMap(at).valueArray(), map.valueType());
    }
  }

  private static void checkAll(ArrayData values, DataType parsed) {
    for (int i = 0; i < values.numElements(); i++) {
      check(values, i, parsed);
    }
  }

  private static boolean isTimeOnly(UTF8String text) {
    try {
      return (boolean) DateTimeUtils.parseTimestampString(text)._3()
          && DateTimeUtils.stringToTimestamp(text, ZoneOffset.UTC).isDefined();
    } catch (DateTimeException unknownZone) {
      return false;
    }
  }
}
