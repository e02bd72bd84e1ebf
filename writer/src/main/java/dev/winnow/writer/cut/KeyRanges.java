package dev.winnow.writer.cut;

import dev.winnow.format.vector.RowSorter;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.batch.Piece;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** Disjoint ranges of file keys that each hold about as many bytes, judged from samples. */
public final class KeyRanges implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FileKeys keys;
  private final List<KeySample.Entry> borders;
  private final int[] depths;
  private final boolean[] isAbove;

  /** Divides the rows that were sampled into about this many ranges. */
  public KeyRanges(FileKeys keys, List<KeySample> samples, int wanted) {
    List<KeySample.Entry> entries = samples.stream().flatMap(s -> s.entries().stream()).toList();
    List<SortVector> columns = keys.columnsOf(entries);
    int[] order = RowSorter.order(columns, entries.size());
    long[] sizes = entries.stream().mapToLong(KeySample.Entry::bytes).toArray();
    long limit = entries.stream().mapToLong(KeySample.Entry::bytes).sum() / wanted + 1;
    List<Cuts.Cut> cuts = Cuts.borders(columns, order, sizes, limit);
    this.keys = keys;
    this.borders =
        cuts.stream()
            .map(cut -> entries.get(order[cut.position() - (cut.isAbove() ? 1 : 0)]))
            .toList();
    this.depths = cuts.stream().mapToInt(Cuts.Cut::depth).toArray();
    this.isAbove = new boolean[cuts.size()];
    for (int i = 0; i < isAbove.length; i++) {
      isAbove[i] = cuts.get(i).isAbove();
    }
  }

  /** The number of ranges, some of which may be empty. */
  public int count() {
    return borders.size() + 1;
  }

  /** Splits a batch by range. */
  public Stream<Piece> split(StructVector batch) {
    List<SortVector> columns = keys.all(batch);
    List<SortVector> borderColumns = keys.columnsOf(borders);
    int[] ranges = new int[batch.size()];
    for (int i = 0; i < ranges.length; i++) {
      int row = i;
      ranges[row] = Cuts.first(0, borders.size(), at -> isBelow(columns, row, borderColumns, at));
    }
    return Piece.split(batch, ranges, count());
  }

  private boolean isBelow(
      List<SortVector> columns, int row, List<SortVector> borderColumns, int border) {
    for (int level = 0; level < depths[border]; level++) {
      int order = columns.get(level).compare(row, borderColumns.get(level), border);
      if (order != 0) {
        return order < 0;
      }
    }
    return isAbove[border];
  }
}
