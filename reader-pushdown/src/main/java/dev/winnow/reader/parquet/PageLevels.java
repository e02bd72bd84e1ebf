package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Objects;

/** The levels of the current page. They are not decoded where a page has no null and no list. */
final class PageLevels {
  private final FileField leaf;
  private final HybridDecoder decoder = new HybridDecoder();
  private int[] repetitions = new int[0];
  private int[] rowStarts = new int[0];
  private int[] definitions = new int[0];
  private int[] valuesBefore = new int[0];
  private int[] entries = new int[0];
  private boolean isAllDefined;
  private int rowCount;
  private int valueCount;

  PageLevels(FileField leaf) {
    this.leaf = leaf;
  }

  /** Returns where the values start. */
  int load(Page page, PageBody body) {
    Page.LevelSizes sizes = page.form().levelSizes();
    int count = page.valueCount();
    int at = body.start();
    if (leaf.repetition() > 0) {
      at = open(body, at, sizes == null ? -1 : sizes.repetition(), leaf.repetition());
      decodeRepetitions(count);
    }
    isAllDefined = true;
    valueCount = count;
    if (leaf.definition() > 0) {
      at = open(body, at, sizes == null ? -1 : sizes.definition(), leaf.definition());
      isAllDefined = decoder.isAll(leaf.definition(), count);
      if (!isAllDefined) {
        decodeDefinitions(count);
      }
    }
    return sizes == null ? at : body.start() + sizes.repetition() + sizes.definition();
  }

  /** Whether each entry is a value; if so, there are no definitions to look at. */
  boolean isAllDefined() {
    return isAllDefined;
  }

  int[] repetitions() {
    return repetitions;
  }

  int[] definitions() {
    return definitions;
  }

  /** For each entry, the values that the page holds before it. */
  int[] valuesBefore() {
    return valuesBefore;
  }

  /** The entries that are not null. */
  int valueCount() {
    return valueCount;
  }

  /** Of a column in a list: the rows that have entries here. */
  int rowCount() {
    return rowCount;
  }

  boolean continuesRow() {
    return repetitions[0] != 0;
  }

  /** The entries of rows of a column in a list. */
  Picks entriesOf(Picks rows) {
    Objects.checkIndex(rows.last(), rowCount);
    int count = 0;
    for (int i = rows.from(); i < rows.to(); i++) {
      int row = rows.positions()[i] - rows.base();
      for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
        entries[count++] = entry;
      }
    }
    return new Picks(entries, 0, count, 0);
  }

  /** A negative size says that it is written in front, as in a V1 page. */
  private int open(PageBody body, int at, int knownSize, int maxLevel) {
    int start = knownSize < 0 ? at + Integer.BYTES : at;
    int size = knownSize < 0 ? LittleEndian.getInt(body.bytes(), at) : knownSize;
    Objects.checkFromIndexSize(start, size, body.end());
    int width = Integer.SIZE - Integer.numberOfLeadingZeros(maxLevel);
    decoder.reset(body.bytes(), start, start + size, width);
    return start + size;
  }

  private void decodeRepetitions(int count) {
    if (repetitions.length < count) {
      repetitions = new int[count + count / 8];
      rowStarts = new int[repetitions.length + 1];
      entries = new int[repetitions.length];
    }
    decoder.decode(0, count, repetitions, 0);
    int rows = 1;
    for (int i = 1; i < count; i++) {
      rowStarts[rows] = i;
      rows += (repetitions[i] - 1) >>> 31;
    }
    rowStarts[rows] = count;
    rowCount = rows;
  }

  private void decodeDefinitions(int count) {
    if (definitions.length < count) {
      definitions = new int[count + count / 8];
      valuesBefore = new int[definitions.length];
    }
    decoder.decode(0, count, definitions, 0);
    int below = leaf.definition() - 1;
    int values = 0;
    for (int i = 0; i < count; i++) {
      valuesBefore[i] = values;
      values += (below - definitions[i]) >>> 31;
    }
    valueCount = values;
  }
}
