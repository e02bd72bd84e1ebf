package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.avro.AvroInput;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.VectorBuilder;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.Type;

/** Decoders of atomic values that are not null, with the widenings that Iceberg allows. */
final class AtomicDecoders {
  private AtomicDecoders() {}

  static FieldDecoder of(AvroField stored, Type wanted) {
    int width = stored.width();
    return switch (stored.encoding()) {
      case BOOLEAN -> (input, out) -> append(out, input.bytes()[input.take(1)]);
      case VARINT -> ofVarint(stored.type().typeId(), wanted.typeId());
      case FLOAT ->
          (input, out) ->
              append(
                  out,
                  SortableDouble.encode(
                      Float.intBitsToFloat(
                          LittleEndian.getInt(input.bytes(), input.take(Float.BYTES)))));
      case DOUBLE ->
          (input, out) ->
              append(
                  out,
                  SortableDouble.encode(
                      Double.longBitsToDouble(
                          LittleEndian.getLong(input.bytes(), input.take(Double.BYTES)))));
      case DECIMAL ->
          ValueKind.of(wanted) == ValueKind.LONG
              ? (input, out) -> append(out, readUnscaled(input, width))
              : (input, out) -> copyWide(input, width, (VectorBuilder.Bytes) out);
      case FIXED -> (input, out) -> copy(input, width, out);
      default -> (input, out) -> copy(input, input.readLength(), out);
    };
  }

  private static FieldDecoder ofVarint(Type.TypeID stored, Type.TypeID wanted) {
    if (stored != Type.TypeID.DATE || wanted == Type.TypeID.DATE) {
      return (input, out) -> append(out, input.readLong());
    }
    long day =
        wanted == Type.TypeID.TIMESTAMP ? TimeUnit.DAYS.toMicros(1) : TimeUnit.DAYS.toNanos(1);
    return (input, out) -> append(out, Math.multiplyExact(input.readLong(), day));
  }

  private static long readUnscaled(AvroInput input, int width) {
    int start = input.take(width);
    long value = input.bytes()[start];
    for (int at = start + 1; at < start + width; at++) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(input.bytes()[at]);
    }
    return value;
  }

  private static void copyWide(AvroInput input, int width, VectorBuilder.Bytes out) {
    int at = out.appendBlank(WideDecimal.BYTES);
    WideDecimal.encode(input.bytes(), input.take(width), width, out.data(), at);
  }

  private static void copy(AvroInput input, int length, VectorBuilder out) {
    ((VectorBuilder.Bytes) out).append(input.bytes(), input.take(length), length);
  }

  private static void append(VectorBuilder out, long value) {
    ((VectorBuilder.Longs) out).append(value);
  }
}
