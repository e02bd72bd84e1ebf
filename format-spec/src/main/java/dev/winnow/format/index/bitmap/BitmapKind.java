package dev.winnow.format.index.bitmap;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.ListBlocks;
import dev.winnow.format.index.encoding.Postings;
import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import org.apache.iceberg.types.Type;

/** Keeps the rows of each distinct value, and those that are null. */
public record BitmapKind() implements IndexKind {
  public static final String NAME = "bitmap";

  /** With fewer rows to a value than this, the index nears the size of the column itself. */
  private static final int ROWS_PER_VALUE = 16;

  private static final int ALWAYS_FEW_VALUES = 256;
  private static final int MANY_VALUES = 1 << 16;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean serves(Term term, Filter.Leaf leaf) {
    return leaf.isDecidedBy(term);
  }

  @Override
  public boolean pays(TermValues values) {
    return values.hasAtMost(mostValues(values.vector().size()));
  }

  /** The most distinct values with which the index pays in a file of so many rows. */
  public static int mostValues(long rows) {
    return (int) Math.max(ALWAYS_FEW_VALUES, Math.min(MANY_VALUES, rows / ROWS_PER_VALUE));
  }

  @Override
  public void build(TermValues values, Zones zones, PartBuilder part) {
    ValuePages.write(values.distinct(), values.hasNull(), part);
    int rowCount = zones.rowCount();
    Postings.writeAll(values.codes(), null, rowCount, values.distinct().size() + 1, rowCount, part);
  }

  @Override
  public IndexReader read(ByteSource head, Type type, Zones zones) {
    return new BitmapReader(
        ValuePages.read(head, type), new ListBlocks(head, zones.rowCount()), zones.rowCount());
  }
}
