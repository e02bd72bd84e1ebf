package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.avro.AvroInput;
import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/**
 * The bytes of some rows, and where each of their top-level fields starts. Rows are walked once,
 * after which any column is decoded without passing over the others.
 */
final class RowWindow {
  /** The blocks of one window expand to no more than this, unless a single one does. */
  private static final int MAX_BYTES = 4 << 20;

  private final int[] positions;

  /** By field and then by row, so that one column's offsets lie together. */
  private final int[] offsets;

  private byte[] bytes = new byte[0];
  private int used;

  /** Takes ascending positions. */
  RowWindow(BlockReader reader, int[] positions) {
    BlockTable blocks = reader.header().blocks();
    AvroField[] fields = reader.header().schema().row().children().toArray(AvroField[]::new);
    this.positions = positions;
    this.offsets = new int[positions.length * fields.length];
    int[] wanted = blocksOf(blocks, positions);
    for (int i = 0, slot = 0; i < wanted.length; i++) {
      AvroInput input = reader.expand(wanted, i);
      int end = blocks.firstRow(wanted[i] + 1);
      for (int row = blocks.firstRow(wanted[i]);
          slot < positions.length && positions[slot] < end;
          row++) {
        if (row == positions[slot]) {
          keep(input, fields, slot++);
        } else {
          for (AvroField field : fields) {
            input.skip(field);
          }
        }
      }
    }
  }

  /** The end of the longest run of rows, from an index on, that one window may hold. */
  static int endOfFitting(BlockTable blocks, int[] rows, int from, int count) {
    long size = 0;
    for (int i = from, end = 0; i < count; i++) {
      if (rows[i] >= end) {
        int block = blocks.blockOf(rows[i]);
        size += blocks.expandedSize(block);
        if (size > MAX_BYTES && i > from) {
          return i;
        }
        end = blocks.firstRow(block + 1);
      }
    }
    return count;
  }

  private static int[] blocksOf(BlockTable blocks, int[] rows) {
    int[] found = new int[rows.length];
    int count = 0;
    for (int row : rows) {
      if (count == 0 || row >= blocks.firstRow(found[count - 1] + 1)) {
        found[count++] = blocks.blockOf(row);
      }
    }
    return Arrays.copyOf(found, count);
  }

  private void keep(AvroInput input, AvroField[] fields, int slot) {
    int start = input.position();
    for (int field = 0; field < fields.length; field++) {
      offsets[field * positions.length + slot] = used + input.position() - start;
      input.skip(fields[field]);
    }
    int length = input.position() - start;
    if (length > bytes.length - used) {
      long likely = (long) (used + length) * positions.length / (slot + 1);
      bytes =
          Arrays.copyOf(
              bytes,
              Math.max(used + length, (int) Math.min(MAX_BYTES, Math.max(likely, 2L * used))));
    }
    System.arraycopy(input.bytes(), start, bytes, used, length);
    used += length;
  }

  /**
   * Decodes rows from an index on for as long as they are held here, and returns the next index.
   */
  int decode(int field, FieldDecoder decoder, int[] rows, int from, int count, VectorBuilder out) {
    AvroInput input = new AvroInput(bytes, 0);
    int index = from;
    for (int slot = Math.max(0, Arrays.binarySearch(positions, rows[from]));
        index < count && slot < positions.length && positions[slot] <= rows[index];
        slot++) {
      if (positions[slot] == rows[index]) {
        input.seek(offsets[field * positions.length + slot]);
        decoder.decode(input, out);
        index++;
      }
    }
    return index;
  }
}
