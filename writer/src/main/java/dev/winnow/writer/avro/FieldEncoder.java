package dev.winnow.writer.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.avro.AvroOutput;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import java.util.List;

/** Writes the values of one field's vector, a row at a time. */
final class FieldEncoder {
  /** The zigzag form of 1, the branch of a union that is not null. */
  private static final int PRESENT = 2;

  private final AvroField field;
  private final Vector values;
  private final FieldEncoder[] children;
  private final byte[] digits = new byte[WideDecimal.BYTES];

  FieldEncoder(AvroField field, Vector vector) {
    this.field = field;
    this.values = vector.flatten();
    List<Vector> parts =
        values instanceof StructVector structs
            ? structs.fields()
            : values instanceof ListVector lists ? List.of(lists.elements()) : List.of();
    this.children = new FieldEncoder[parts.size()];
    Arrays.setAll(children, i -> new FieldEncoder(field.children().get(i), parts.get(i)));
  }

  void write(int row, ByteSink out) {
    if (field.isUnion()) {
      out.writeVarint(values.isNull(row) ? 0 : PRESENT);
    }
    if (values.isNull(row)) {
      if (!field.isUnion() && field.encoding() != AvroField.Encoding.NOTHING) {
        throw new IllegalArgumentException("The NOT NULL field " + field.id() + " is given a null");
      }
      return;
    }
    switch (field.encoding()) {
      case NOTHING -> {}
      case BOOLEAN -> out.writeVarint(longAt(row));
      case VARINT -> AvroOutput.writeLong(out, longAt(row));
      case FLOAT -> out.writeInt(Float.floatToIntBits((float) SortableDouble.decode(longAt(row))));
      case DOUBLE -> {
        long bits = Double.doubleToLongBits(SortableDouble.decode(longAt(row)));
        out.writeInt((int) bits);
        out.writeInt((int) (bits >>> Integer.SIZE));
      }
      case DECIMAL -> writeDecimal(row, out);
      case FIXED -> {
        BytesVector bytes = (BytesVector) values;
        out.write(bytes.data(), bytes.starts()[row], field.width());
      }
      case BYTES -> {
        BytesVector bytes = (BytesVector) values;
        AvroOutput.writeBytes(out, bytes.data(), bytes.starts()[row], bytes.lengths()[row]);
      }
      case RECORD -> {
        for (FieldEncoder child : children) {
          child.write(row, out);
        }
      }
      case ARRAY -> writeList(row, out);
    }
  }

  private long longAt(int row) {
    return ((LongVector) values).values()[row];
  }

  private void writeDecimal(int row, ByteSink out) {
    if (values instanceof BytesVector wide) {
      System.arraycopy(wide.data(), wide.starts()[row], digits, 0, digits.length);
      digits[0] ^= Byte.MIN_VALUE;
    } else {
      LittleEndian.putLong(digits, digits.length - Long.BYTES, Long.reverseBytes(longAt(row)));
    }
    out.write(digits, digits.length - field.width(), field.width());
  }

  private void writeList(int row, ByteSink out) {
    int[] offsets = ((ListVector) values).offsets();
    if (offsets[row + 1] > offsets[row]) {
      AvroOutput.writeLong(out, offsets[row + 1] - offsets[row]);
      for (int element = offsets[row]; element < offsets[row + 1]; element++) {
        children[0].write(element, out);
      }
    }
    AvroOutput.writeLong(out, 0);
  }
}
