package dev.winnow.format.avro;

import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * How Avro encodes a field of an Iceberg type. A variant is a record of two byte strings. A map is
 * an array of records, which has the same bytes as Avro's own map.
 *
 * @param isUnion whether a byte that tells null from a value comes first
 * @param width the bytes of a value, where all have the same
 * @param children a record's fields, or an array's one element
 */
public record AvroField(
    int id, Type type, Encoding encoding, boolean isUnion, int width, List<AvroField> children) {
  /** The id of a part that is no field in Iceberg. */
  private static final int NO_ID = -1;

  /** The ways in which values are written. */
  public enum Encoding {
    NOTHING,
    BOOLEAN,
    VARINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    FIXED,
    BYTES,
    RECORD,
    ARRAY
  }

  /** The record of a whole row. */
  public static AvroField rowOf(Schema schema) {
    return of(NO_ID, schema.asStruct(), false);
  }

  private static AvroField of(int id, Type type, boolean isOptional) {
    Encoding encoding = encodingOf(type);
    int width =
        switch (type.typeId()) {
          case BOOLEAN -> 1;
          case FLOAT -> Float.BYTES;
          case DOUBLE -> Double.BYTES;
          case UUID -> 2 * Long.BYTES;
          case FIXED -> ((Types.FixedType) type).length();
          case DECIMAL -> TypeUtil.decimalRequiredBytes(((Types.DecimalType) type).precision());
          default -> 0;
        };
    return new AvroField(
        id, type, encoding, isOptional && encoding != Encoding.NOTHING, width, childrenOf(type));
  }

  private static Encoding encodingOf(Type type) {
    return switch (type.typeId()) {
      case UNKNOWN -> Encoding.NOTHING;
      case BOOLEAN -> Encoding.BOOLEAN;
      case INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> Encoding.VARINT;
      case FLOAT -> Encoding.FLOAT;
      case DOUBLE -> Encoding.DOUBLE;
      case DECIMAL -> Encoding.DECIMAL;
      case FIXED, UUID -> Encoding.FIXED;
      case STRUCT, VARIANT -> Encoding.RECORD;
      case LIST, MAP -> Encoding.ARRAY;
      default -> Encoding.BYTES;
    };
  }

  private static List<AvroField> childrenOf(Type type) {
    if (type.isVariantType()) {
      return Collections.nCopies(2, of(NO_ID, Types.BinaryType.get(), false));
    } else if (type.isMapType()) {
      return List.of(of(NO_ID, Types.StructType.of(type.asMapType().fields()), false));
    } else if (type.isPrimitiveType()) {
      return List.of();
    }
    return type.asNestedType().fields().stream()
        .map(field -> of(field.fieldId(), field.type(), field.isOptional()))
        .toList();
  }
}
