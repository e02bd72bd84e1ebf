package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.io.IOException;
import java.util.Objects;
import org.apache.parquet.format.Encoding;

/** The values of the current page, as codes or as PLAIN bytes, and how far they have been read. */
final class PageValues {
  private final FileField leaf;
  private final HybridDecoder codes = new HybridDecoder();
  private PageBody plain = new PageBody(new byte[0], 0, 0);
  private int nextIndex;
  private int nextOffset;

  PageValues(FileField leaf) {
    this.leaf = leaf;
  }

  void load(Page.Form form, PageBody values, int count) throws IOException {
    if (count == 0) {
      return;
    }
    if (form.dictionary() != null) {
      codes.reset(values.bytes(), values.start() + 1, values.end(), values.bytes()[values.start()]);
      return;
    }
    plain =
        form.encoding() == Encoding.PLAIN
            ? values
            : RareEncodings.toPlain(leaf.element(), form.encoding(), values, count);
    Objects.checkFromIndexSize(plain.start(), (count * bitsOfValue() + 7) / 8, plain.end());
    nextIndex = 0;
    nextOffset = plain.start();
  }

  HybridDecoder codes() {
    return codes;
  }

  PageBody plain() {
    return plain;
  }

  /** The bits of a PLAIN value, or of the length in front of it. */
  long bitsOfValue() {
    return switch (leaf.element().getType()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT, BYTE_ARRAY -> Integer.SIZE;
      case INT64, DOUBLE -> Long.SIZE;
      case INT96 -> Long.SIZE + Integer.SIZE;
      case FIXED_LEN_BYTE_ARRAY -> (long) Byte.SIZE * leaf.element().getType_length();
    };
  }

  /** Finds values of any length, which takes a walk over those before them. */
  void locate(Picks picks, int[] starts, int[] lengths, int outStart) {
    byte[] bytes = plain.bytes();
    int[] positions = picks.positions();
    int shift = outStart - picks.from();
    boolean goesBack = picks.first() < nextIndex;
    int index = goesBack ? 0 : nextIndex;
    int offset = goesBack ? plain.start() : nextOffset;
    int signs = 0;
    for (int i = picks.from(); i < picks.to(); i++) {
      for (int wanted = positions[i] - picks.base(); index < wanted; index++) {
        offset += Integer.BYTES + LittleEndian.getInt(bytes, offset);
      }
      int length = LittleEndian.getInt(bytes, offset);
      signs |= length;
      starts[i + shift] = offset + Integer.BYTES;
      lengths[i + shift] = length;
      offset += Integer.BYTES + length;
      index++;
    }
    if (signs < 0 || offset < plain.start() || offset > plain.end()) {
      throw new IndexOutOfBoundsException("a value ends outside its page");
    }
    nextIndex = index;
    nextOffset = offset;
  }
}
