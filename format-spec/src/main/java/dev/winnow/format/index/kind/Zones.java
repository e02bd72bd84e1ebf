package dev.winnow.format.index.kind;

import dev.winnow.format.filter.RowSelection;
import java.util.BitSet;
import org.roaringbitmap.RoaringBitmap;

/** A file's rows, cut into equal runs of whole granules. The last zone may be shorter. */
public record Zones(int rowCount, int zoneRows) {
  public int count() {
    return (int) ((rowCount + (long) zoneRows - 1) / zoneRows);
  }

  /** The zone's first row; for the zone after the last, the row count. */
  public int start(int zone) {
    return (int) Math.min(rowCount, (long) zone * zoneRows);
  }

  public int end(int zone) {
    return start(zone + 1);
  }

  /** The rows of the given zones. */
  public RoaringBitmap rows(BitSet zones) {
    RoaringBitmap rows = new RoaringBitmap();
    for (int first = zones.nextSetBit(0); first >= 0; ) {
      int end = zones.nextClearBit(first);
      rows.add((long) start(first), start(end));
      first = zones.nextSetBit(end);
    }
    return rows;
  }

  /** The selection of zones that possibly match and, among them, of those that wholly do. */
  public RowSelection select(BitSet possible, BitSet certain) {
    if (possible.isEmpty()) {
      return RowSelection.NONE;
    }
    return possible.equals(certain)
        ? RowSelection.exactly(rows(possible))
        : new RowSelection(rows(possible), rows(certain));
  }
}
