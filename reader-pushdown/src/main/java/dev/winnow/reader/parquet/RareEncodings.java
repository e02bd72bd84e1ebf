package dev.winnow.reader.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.plain.FixedLenByteArrayPlainValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** Rewrites as PLAIN, through parquet-java, the encodings that Winnow never writes. */
final class RareEncodings {
  private static final int SLAB_BYTES = 64 << 10;

  private RareEncodings() {}

  static PageBody toPlain(SchemaElement element, Encoding encoding, PageBody values, int count)
      throws IOException {
    PrimitiveTypeName type =
        element.getType() == org.apache.parquet.format.Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(element.getType().name());
    if (encoding == Encoding.RLE && type == PrimitiveTypeName.BOOLEAN) {
      return booleans(values, count);
    }
    ValuesReader reader = readerOf(element, type, encoding);
    ByteBuffer encoded =
        ByteBuffer.wrap(values.bytes(), values.start(), values.end() - values.start());
    reader.initFromPage(count, ByteBufferInputStream.wrap(encoded));
    try (ValuesWriter writer = writerOf(type, element.getType_length())) {
      for (int i = 0; i < count; i++) {
        switch (type) {
          case INT32 -> writer.writeInteger(reader.readInteger());
          case INT64 -> writer.writeLong(reader.readLong());
          case FLOAT -> writer.writeFloat(reader.readFloat());
          case DOUBLE -> writer.writeDouble(reader.readDouble());
          default -> writer.writeBytes(reader.readBytes());
        }
      }
      ByteArrayOutputStream plain = new ByteArrayOutputStream();
      writer.getBytes().writeAllTo(plain);
      plain.write(new byte[PageBody.SLACK]);
      return new PageBody(plain.toByteArray(), 0, plain.size() - PageBody.SLACK);
    }
  }

  /** parquet-java would set aside room for whatever length a run claims. */
  private static PageBody booleans(PageBody values, int count) {
    HybridDecoder runs = new HybridDecoder();
    runs.reset(values.bytes(), values.start() + Integer.BYTES, values.end(), 1);
    runs.requireAtLeast(count);
    int[] flags = new int[count];
    runs.decode(0, count, flags, 0);
    byte[] bits = new byte[(count + 7) / Byte.SIZE + PageBody.SLACK];
    for (int i = 0; i < count; i++) {
      bits[i >>> 3] |= (byte) (flags[i] << (i & 7));
    }
    return new PageBody(bits, 0, bits.length - PageBody.SLACK);
  }

  private static ValuesReader readerOf(
      SchemaElement element, PrimitiveTypeName type, Encoding encoding) throws IOException {
    if (encoding == Encoding.RLE_DICTIONARY) {
      throw new IOException("a page has codes but no dictionary");
    }
    if (encoding.name().startsWith("DELTA_")) {
      return new DeltaValues(encoding);
    }
    PrimitiveType primitive =
        new PrimitiveType(
            Type.Repetition.REQUIRED, type, element.getType_length(), element.getName());
    ColumnDescriptor column =
        new ColumnDescriptor(new String[] {element.getName()}, primitive, 0, 0);
    return org.apache.parquet.column.Encoding.valueOf(encoding.name())
        .getValuesReader(column, ValuesType.VALUES);
  }

  private static ValuesWriter writerOf(PrimitiveTypeName type, int length) {
    HeapByteBufferAllocator heap = HeapByteBufferAllocator.getInstance();
    return switch (type) {
      case FIXED_LEN_BYTE_ARRAY ->
          new FixedLenByteArrayPlainValuesWriter(length, SLAB_BYTES, SLAB_BYTES, heap);
      default -> new PlainValuesWriter(SLAB_BYTES, SLAB_BYTES, heap);
    };
  }
}
