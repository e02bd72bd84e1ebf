package dev.winnow.writer.cut;

import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.RowSizes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The keys of a bounded number of rows, drawn so that each stands for as many bytes of rows. */
public final class KeySample implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Any value can be a border, so a long one is shortened. */
  private static final int MAX_VALUE_BYTES = 1024;

  /** One row's keys, and the bytes of rows that it stands for. */
  record Entry(List<@Nullable Value> keys, long bytes) implements Serializable {}

  private final int capacity;
  private final Random random = new Random(0);
  private List<Entry> entries = new ArrayList<>();
  private long stride = 1;
  private long untilNext;

  public KeySample(int capacity) {
    this.capacity = capacity;
  }

  public void add(FileKeys keys, StructVector batch) {
    List<SortVector> columns = keys.all(batch);
    long[] sizes = RowSizes.each(batch);
    for (int row = 0; row < sizes.length; row++) {
      untilNext -= sizes[row];
      if (untilNext < 0) {
        long strides = 1 + (-untilNext - 1) / stride;
        entries.add(new Entry(keysOf(columns, row), strides * stride));
        // The jitter keeps the stride from falling in step with a cycle in the data.
        untilNext += strides * stride + random.nextLong(stride) - stride / 2;
        untilNext = Math.max(0, untilNext);
        if (entries.size() > capacity) {
          halve();
        }
      }
    }
  }

  List<Entry> entries() {
    return entries;
  }

  /** Keeps one entry of each pair, chosen by weight, to stand for both. */
  private void halve() {
    List<Entry> kept = new ArrayList<>();
    long total = 0;
    for (int i = 0; i < entries.size(); i += 2) {
      Entry first = entries.get(i);
      long bytes = first.bytes() + (i + 1 < entries.size() ? entries.get(i + 1).bytes() : 0);
      Entry chosen = random.nextLong(bytes) < first.bytes() ? first : entries.get(i + 1);
      kept.add(new Entry(chosen.keys(), bytes));
      total += bytes;
    }
    entries = kept;
    stride = total / kept.size();
  }

  private static List<@Nullable Value> keysOf(List<SortVector> columns, int row) {
    List<@Nullable Value> keys = new ArrayList<>(columns.size());
    for (SortVector column : columns) {
      Vector values = column.values();
      if (values instanceof BytesVector bytes && !values.isNull(row)) {
        int start = bytes.starts()[row];
        int length = Math.min(MAX_VALUE_BYTES, bytes.lengths()[row]);
        keys.add(Value.of(Arrays.copyOfRange(bytes.data(), start, start + length)));
      } else {
        keys.add(values.value(row));
      }
    }
    return keys;
  }
}
