package dev.winnow.format.index.encoding;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter for each zone, with one hash function and very many slots. The filters are stored
 * by slot rather than by zone, and slots that no zone uses are left out. The slots in use are then
 * the file-wide filter, and each names its zones: a lookup reads one block, and a key that is there
 * brings next to no false zone with it.
 */
public final class SlicedFilter {
  /** A lookup costs about as much as testing this many values. */
  private static final int STEPS_PER_KEY = 32;

  /** The most values of a set that are looked up one by one. */
  public static final int MAX_VALUES = 1 << 14;

  private record Stretch(int firstZone, FilterShape shape, ListBlocks buckets) {}

  private final Zones zones;
  private final List<Stretch> stretches = new ArrayList<>();

  public SlicedFilter(ByteSource head, Zones zones) {
    this.zones = zones;
    for (int zone = 0; zone < zones.count(); ) {
      FilterShape shape = FilterShape.read(head);
      stretches.add(new Stretch(zone, shape, new ListBlocks(head, shape.zoneCount())));
      zone = Objects.checkFromIndexSize(zone, shape.zoneCount(), zones.count()) + shape.zoneCount();
    }
  }

  public long retainedBytes() {
    return stretches.stream().mapToLong(stretch -> 64 + stretch.buckets().retainedBytes()).sum();
  }

  /**
   * The rows of the zones that may hold all keys of at least one alternative, or null if that is
   * too dear to find out.
   *
   * @param alternatives each has at least one hash
   */
  public @Nullable RowSelection select(List<long[]> alternatives, Probe probe) {
    // An alternative is nearly always settled by its first keys, so only those are charged.
    if (!probe.affords((long) alternatives.size() * stretches.size() * STEPS_PER_KEY)) {
      return null;
    }
    BitSet possible = new BitSet();
    for (Stretch stretch : stretches) {
      ListBlocks.Cursor buckets = stretch.buckets().open(probe.part());
      FilterShape shape = stretch.shape();
      buckets.expect(
          () ->
              alternatives.stream()
                  .flatMapToLong(Arrays::stream)
                  .mapToInt(hash -> shape.bucket(shape.slot(hash))));
      for (long[] hashes : alternatives) {
        BitSet found = zonesOf(hashes[0], stretch, buckets);
        for (int i = 1; i < hashes.length && !found.isEmpty(); i++) {
          found.and(zonesOf(hashes[i], stretch, buckets));
        }
        possible.or(found);
      }
    }
    return zones.select(possible, new BitSet(0));
  }

  private static BitSet zonesOf(long hash, Stretch stretch, ListBlocks.Cursor buckets) {
    FilterShape shape = stretch.shape();
    long wanted = shape.slot(hash);
    int bucket = shape.bucket(wanted);
    int zoneBits = shape.zoneBits();
    BitSource bits = new BitSource(buckets.bytes(bucket), buckets.start(bucket));
    BitSet found = new BitSet(0);
    long slot = shape.firstSlot(bucket);
    for (int left = buckets.count(bucket); left > 0; left--) {
      slot += bits.readUnary() << shape.gapBits() | bits.read(shape.gapBits());
      int tag = (int) bits.read(zoneBits + 1);
      int count = (tag >>> 1) + 1;
      if (slot >= wanted) {
        if (slot == wanted && (tag & 1) == 0) {
          found.set(stretch.firstZone() + (tag >>> 1));
        } else if (slot == wanted) {
          readZones(stretch, count, bits, found);
        }
        break;
      }
      if ((tag & 1) == 1) {
        bits.skip(shape.isListed(count) ? (long) count * zoneBits : shape.zoneCount());
      }
    }
    return found;
  }

  private static void readZones(Stretch stretch, int count, BitSource bits, BitSet found) {
    FilterShape shape = stretch.shape();
    int first = stretch.firstZone();
    if (count == shape.zoneCount()) {
      found.set(first, first + count);
    } else if (shape.isListed(count)) {
      for (int i = 0; i < count; i++) {
        found.set(first + (int) bits.read(shape.zoneBits()));
      }
    } else {
      for (int zone = 0; zone < shape.zoneCount(); zone += Integer.SIZE) {
        long word = bits.read(Math.min(Integer.SIZE, shape.zoneCount() - zone));
        for (; word != 0; word &= word - 1) {
          found.set(first + zone + Long.numberOfTrailingZeros(word));
        }
      }
    }
  }
}
