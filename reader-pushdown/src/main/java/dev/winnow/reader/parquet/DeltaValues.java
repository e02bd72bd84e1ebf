package dev.winnow.reader.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.api.Binary;

/**
 * The delta encodings. parquet-java's readers take the sizes in a page on trust, so each is checked
 * before one of them allocates.
 */
final class DeltaValues extends ValuesReader {
  /** Writers put 128 or 256 values in a block. */
  private static final int MAX_BLOCK_VALUES = 1 << 16;

  private static final int MAX_HEADER_BYTES = 15;

  private final Encoding encoding;
  private final ValuesReader prefixLengths = new DeltaBinaryPackingValuesReader();
  private final ValuesReader numbers = new DeltaBinaryPackingValuesReader();
  private ByteBufferInputStream suffixes = ByteBufferInputStream.wrap(ByteBuffer.allocate(0));
  private byte[] previous = new byte[0];

  DeltaValues(Encoding encoding) {
    this.encoding = encoding;
  }

  @Override
  public void initFromPage(int count, ByteBufferInputStream page) throws IOException {
    if (encoding == Encoding.DELTA_BYTE_ARRAY) {
      start(prefixLengths, count, page);
    }
    start(numbers, count, page);
    suffixes = page;
  }

  private static void start(ValuesReader reader, int count, ByteBufferInputStream page)
      throws IOException {
    page.mark(MAX_HEADER_BYTES);
    Objects.checkIndex(BytesUtils.readUnsignedVarInt(page), MAX_BLOCK_VALUES + 1);
    Objects.checkIndex(BytesUtils.readUnsignedVarInt(page), MAX_BLOCK_VALUES + 1);
    Objects.checkIndex(BytesUtils.readUnsignedVarInt(page), count + 1L);
    page.reset();
    reader.initFromPage(count, page);
  }

  @Override
  public int readInteger() {
    return numbers.readInteger();
  }

  @Override
  public long readLong() {
    return numbers.readLong();
  }

  @Override
  public Binary readBytes() {
    int prefix = encoding == Encoding.DELTA_BYTE_ARRAY ? prefixLengths.readInteger() : 0;
    Objects.checkFromToIndex(0, prefix, previous.length);
    try {
      ByteBuffer suffix = suffixes.slice(numbers.readInteger());
      previous = Arrays.copyOf(previous, prefix + suffix.remaining());
      suffix.get(previous, prefix, suffix.remaining());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Binary.fromConstantByteArray(previous);
  }

  @Override
  public void skip() {
    throw new IllegalStateException("A page is decoded whole");
  }
}
