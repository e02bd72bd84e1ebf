package dev.winnow.format.index.set;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.encoding.ListBlocks;
import dev.winnow.format.index.encoding.Postings;
import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.Zones;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Finds the zones with a value that passes, and among them those with none that fails. */
record SetReader(ValuePages values, ListBlocks lists, Zones zones) implements IndexReader {
  @Override
  public @Nullable RowSelection select(Probe probe) {
    BitSet codes = values.passing(probe, false);
    if (codes == null || !probe.affords(codes.cardinality())) {
      return null;
    }
    int overfull = values.count() + 1;
    ListBlocks.Cursor cursor = lists.open(probe.part());
    codes.set(overfull);
    BitSet possible = BitSet.valueOf(Postings.union(cursor, codes));
    BitSet certain = new BitSet();
    // Certainty takes the lists of all other values, so it is sought only where they are few.
    if (values.pageCount() <= 1 && !possible.isEmpty()) {
      codes.flip(0, overfull);
      certain.or(possible);
      certain.andNot(BitSet.valueOf(Postings.union(cursor, codes)));
    }
    return zones.select(possible, certain);
  }

  @Override
  public long retainedBytes() {
    return values.fences().retainedBytes() + lists.retainedBytes();
  }
}
