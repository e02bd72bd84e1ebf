package dev.winnow.format.index.set;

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
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import org.apache.iceberg.types.Type;

/**
 * Keeps the zones of each distinct value. Zones with too many values are listed under a code of
 * their own, the one after null's.
 *
 * @param maxSize the most distinct values of a zone that is indexed; 0 for no limit
 */
public record SetKind(int maxSize, int granularity) implements IndexKind {
  public static final String NAME = "set";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Map<String, String> options() {
    return Map.of(
        "max_size", Integer.toString(maxSize), "granularity", Integer.toString(granularity));
  }

  @Override
  public boolean serves(Term term, Filter.Leaf leaf) {
    return leaf.isDecidedBy(term);
  }

  @Override
  public void build(TermValues values, Zones zones, PartBuilder part) {
    int[] rowCodes = values.codes();
    int nullCode = values.distinct().size();
    int[] lastZone = new int[nullCode + 1];
    Arrays.fill(lastZone, -1);
    int[] codes = new int[zones.rowCount()];
    int[] holders = new int[zones.rowCount()];
    int count = 0;
    for (int zone = 0; zone < zones.count(); zone++) {
      int first = count;
      for (int row = zones.start(zone), end = zones.end(zone); row < end; row++) {
        if (lastZone[rowCodes[row]] != zone) {
          lastZone[rowCodes[row]] = zone;
          codes[count++] = rowCodes[row];
        }
      }
      if (maxSize > 0 && count - first - (lastZone[nullCode] == zone ? 1 : 0) > maxSize) {
        codes[first] = nullCode + 1;
        count = first + 1;
      }
      Arrays.fill(holders, first, count, zone);
    }
    // Values that occur only in overfull zones are not stored.
    BitSet used = new BitSet();
    Arrays.stream(codes, 0, count).forEach(used::set);
    boolean hasNull = used.get(nullCode);
    used.set(nullCode, nullCode + 2);
    int[] kept = used.stream().toArray();
    for (int i = 0; i < count; i++) {
      codes[i] = Arrays.binarySearch(kept, codes[i]);
    }
    ValuePages.write(values.distinct().take(kept, kept.length - 2), hasNull, part);
    Postings.writeAll(codes, holders, count, kept.length, zones.count(), part);
  }

  @Override
  public IndexReader read(ByteSource head, Type type, Zones zones) {
    return new SetReader(ValuePages.read(head, type), new ListBlocks(head, zones.count()), zones);
  }
}
