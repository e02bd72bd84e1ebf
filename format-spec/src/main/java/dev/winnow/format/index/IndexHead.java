package dev.winnow.format.index;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.encoding.Postings;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What every index part starts with, and the kind's own head after it.
 *
 * @param undecided the rows on which the term's expression failed, which were indexed as null
 */
record IndexHead(RoaringBitmap undecided, IndexReader reader) {
  static PartBuilder build(IndexKind kind, TermValues values, int granuleRows) {
    int rowCount = values.vector().size();
    long zoneRows = Math.min(Integer.MAX_VALUE, (long) granuleRows * kind.granularity());
    PartBuilder part = new PartBuilder();
    part.head().writeVarint(zoneRows);
    int[] undecided = values.undecided().toArray();
    ByteSink list = new ByteSink();
    Postings.write(undecided, 0, undecided.length, rowCount, list);
    part.head().writeVarint(list.size());
    part.head().write(list);
    kind.build(values, new Zones(rowCount, (int) zoneRows), part);
    return part;
  }

  static IndexHead of(Part part, Index index, int rowCount) {
    return part.head(
        head -> {
          Zones zones = new Zones(rowCount, head.readCount());
          byte[] list = new byte[head.readLength()];
          head.read(list, 0, list.length);
          RoaringBitmap undecided = new Postings(list, 0, list.length, rowCount).toBitmap();
          return new IndexHead(undecided, index.kind().read(head, index.term().type(), zones));
        },
        head -> head.undecided.getLongSizeInBytes() + head.reader.retainedBytes());
  }

  @Nullable RowSelection select(Probe probe) {
    RowSelection known = reader.select(probe);
    if (known == null || undecided.isEmpty()) {
      return known;
    }
    return new RowSelection(
        RoaringBitmap.or(known.possible(), undecided),
        RoaringBitmap.andNot(known.certain(), undecided));
  }
}
