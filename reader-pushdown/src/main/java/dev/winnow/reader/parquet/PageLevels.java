package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The levels of the current page, which lead from rows to entries and from entries to values. They
 * are not decoded where a page has no null and no list. Loops use sign bits for comparisons,
 * because nulls and list lengths would mislead a branch.
 */
final class PageLevels {
  private final FileField leaf;
  private final HybridDecoder decoder = new HybridDecoder();

  /** In place of the definitions, for a column that no struct or list needs them of. */
  private @Nullable NullMask mask;

  private int[] repetitions = new int[0];
  private int[] rowStarts = new int[0];
  private int[] definitions = new int[0];
  private int[] valuesBefore = new int[0];
  private int[] pickedEntries = new int[0];
  private int[] pickedValues = new int[0];
  private boolean[] isNull = new boolean[0];

  /** 0, 1, 2 and so on, so that a range needs no positions of its own. */
  private int[] ascending = new int[0];

  private boolean isAllDefined;
  private int rowCount;
  private int valueCount;

  PageLevels(FileField leaf) {
    this.leaf = leaf;
    this.mask = leaf.repetition() == 0 && leaf.definition() == 1 ? new NullMask() : null;
  }

  /** Has {@link #definitions} filled for the pages that are loaded from now on. */
  void keepDefinitions() {
    mask = null;
  }

  /** Returns where the values start. */
  int load(Page page, PageBody body) {
    Page.LevelSizes sizes = page.form().levelSizes();
    int count = page.valueCount();
    int at = body.start();
    if (leaf.repetition() > 0) {
      at = open(body, at, sizes == null ? -1 : sizes.repetition(), leaf.repetition());
      decodeRepetitions(count);
    } else if (sizes != null) {
      // Some writers store levels that can only be zero.
      at += sizes.repetition();
    }
    isAllDefined = true;
    valueCount = count;
    if (leaf.definition() > 0) {
      at = open(body, at, sizes == null ? -1 : sizes.definition(), leaf.definition());
      isAllDefined = decoder.isAll(leaf.definition(), count);
      if (!isAllDefined && mask != null) {
        mask.load(decoder, count);
        valueCount = mask.valuesBefore(count);
      } else if (!isAllDefined) {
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

  Picks entriesOf(Picks rows) {
    if (leaf.repetition() == 0) {
      return rows;
    }
    Objects.checkIndex(rows.last(), rowCount);
    if (rows.isRange()) {
      return new Picks(ascending, rowStarts[rows.first()], rowStarts[rows.last() + 1], 0);
    }
    int count = 0;
    for (int i = rows.from(); i < rows.to(); i++) {
      int row = rows.positions()[i] - rows.base();
      for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
        pickedEntries[count++] = entry;
      }
    }
    return new Picks(pickedEntries, 0, count, 0);
  }

  /** Appends a value or a null for each entry, except those of null and empty lists. */
  void append(Picks entries, PageValues values, ValueSink sink) {
    if (isAllDefined) {
      sink.append(values, entries);
    } else if (mask != null) {
      appendMasked(mask, entries, values, sink);
    } else if (entries.isRange()) {
      int end = entries.last() + 1;
      Picks range = new Picks(ascending, valuesBefore[entries.first()], valuesBefore[end], 0);
      sink.append(values, range, isNull, markNulls(entries.first(), end));
    } else {
      appendScattered(entries, values, sink);
    }
  }

  private void appendMasked(NullMask nulls, Picks entries, PageValues values, ValueSink sink) {
    int count = entries.count();
    if (count > isNull.length) {
      isNull = new boolean[count];
      pickedValues = new int[count];
      ascending = Picks.all(count).positions();
    }
    if (entries.isRange()) {
      int first = nulls.valuesBefore(entries.first());
      int end = nulls.valuesBefore(entries.last() + 1);
      nulls.markNulls(entries.first(), entries.last() + 1, isNull);
      sink.append(values, new Picks(ascending, 0, end - first, -first), isNull, count);
      return;
    }
    int picked = 0;
    for (int i = 0; i < count; i++) {
      int entry = entries.positions()[entries.from() + i] - entries.base();
      int isValue = nulls.bit(entry);
      pickedValues[picked] = nulls.valuesBefore(entry);
      isNull[i] = isValue == 0;
      picked += isValue;
    }
    sink.append(values, new Picks(pickedValues, 0, picked, 0), isNull, count);
  }

  private int markNulls(int first, int end) {
    int belowDefined = leaf.definition() - 1;
    int belowPresent = leaf.presence() - 1;
    int count = 0;
    for (int entry = first; entry < end; entry++) {
      isNull[count] = (belowDefined - definitions[entry]) >>> 31 == 0;
      count += (belowPresent - definitions[entry]) >>> 31;
    }
    return count;
  }

  private void appendScattered(Picks entries, PageValues values, ValueSink sink) {
    int belowDefined = leaf.definition() - 1;
    int belowPresent = leaf.presence() - 1;
    int picked = 0;
    int count = 0;
    for (int i = entries.from(); i < entries.to(); i++) {
      int entry = entries.positions()[i] - entries.base();
      int isValue = (belowDefined - definitions[entry]) >>> 31;
      pickedValues[picked] = valuesBefore[entry];
      isNull[count] = isValue == 0;
      picked += isValue;
      count += (belowPresent - definitions[entry]) >>> 31;
    }
    sink.append(values, new Picks(pickedValues, 0, picked, 0), isNull, count);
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
    reserve(count);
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
    reserve(count);
    decoder.decode(0, count, definitions, 0);
    int belowDefined = leaf.definition() - 1;
    int values = 0;
    for (int i = 0; i < count; i++) {
      valuesBefore[i] = values;
      values += (belowDefined - definitions[i]) >>> 31;
    }
    valuesBefore[count] = values;
    valueCount = values;
  }

  private void reserve(int entries) {
    if (entries < definitions.length) {
      return;
    }
    decoder.requireAtLeast(entries);
    int capacity = entries + 1;
    if (leaf.repetition() > 0) {
      capacity += entries / 8;
      repetitions = new int[capacity];
      rowStarts = new int[capacity];
      pickedEntries = new int[capacity];
    }
    definitions = new int[capacity];
    valuesBefore = new int[capacity];
    pickedValues = new int[capacity];
    isNull = new boolean[capacity];
    ascending = Picks.all(capacity).positions();
  }
}
