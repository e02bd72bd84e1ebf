package dev.winnow.format.index.encoding;

import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.PartBuilder;
import java.util.Arrays;
import java.util.BitSet;

/** Builds a {@link SlicedFilter} from the hashes of each zone's keys, one zone after another. */
public final class SlicedFilterBuilder {
  private static final long ZONE_MASK = -1L >>> FilterShape.MAX_SLOT_BITS;

  /** A stretch ends once it has this many pairs, which bounds memory for any text. */
  private static final int STRETCH_PAIRS = 1 << 21;

  /** An absent key hits any zone of a stretch this much more rarely than the rate asked for. */
  private static final int FILE_WIDE_GAIN = 8;

  private static final int DIGIT_BITS = 11;
  private static final int RECENT_PAIRS = 1 << 15;

  private final PartBuilder part;
  private final double falseHitRate;

  /** Drops most repeats within a zone before they take room; the rest go after sorting. */
  private final long[] recent = new long[RECENT_PAIRS];

  /** The top bits of a hash, above the number of a zone in the stretch. */
  private long[] pairs;

  private int count;
  private int dropped;
  private int zone;

  public SlicedFilterBuilder(double falseHitRate, Zones zones, PartBuilder part) {
    this.part = part;
    this.falseHitRate = falseHitRate / FILE_WIDE_GAIN;
    this.pairs = new long[Math.min(STRETCH_PAIRS, zones.rowCount() + 1)];
    Arrays.fill(recent, -1);
  }

  public void add(long hash) {
    long pair = hash & ~ZONE_MASK | zone;
    int place = (int) hash & RECENT_PAIRS - 1;
    if (recent[place] != pair) {
      recent[place] = pair;
      if (count == pairs.length) {
        makeRoom();
      }
      pairs[count++] = pair;
    }
  }

  /**
   * A stretch cannot end within a zone, and one of long texts is mostly repeats. Two of each stay,
   * and the others still count, so that the stored bytes do not depend on when this runs.
   */
  private void makeRoom() {
    if (count >= 2 * STRETCH_PAIRS) {
      Arrays.sort(pairs);
      count = 2;
      for (int i = 2; i < pairs.length; i++) {
        if (pairs[i] != pairs[count - 2]) {
          pairs[count++] = pairs[i];
        }
      }
      dropped += pairs.length - count;
    }
    pairs = Arrays.copyOf(pairs, Math.max(pairs.length, Math.addExact(count, count / 2 + 1)));
  }

  public void endZone() {
    if (++zone == ZONE_MASK || count + dropped >= STRETCH_PAIRS) {
      finish();
    }
  }

  /** Writes the zones that have ended and are not written yet. */
  public void finish() {
    if (zone == 0) {
      return;
    }
    int sortedBits = FilterShape.slotBits(count + dropped, falseHitRate);
    sort(sortedBits);
    int keyCount = 0;
    for (int i = 0; i < count; i++) {
      keyCount += i == 0 || (pairs[i] ^ pairs[i - 1]) >>> -sortedBits != 0 ? 1 : 0;
    }
    write(FilterShape.of(zone, keyCount, sortedBits));
    count = 0;
    dropped = 0;
    zone = 0;
    Arrays.fill(recent, -1);
  }

  /** A radix sort on the top bits only: a few passes with no comparison. */
  private void sort(int bits) {
    long[] spare = new long[count];
    int digits = (bits + DIGIT_BITS - 1) / DIGIT_BITS;
    int mask = (1 << DIGIT_BITS) - 1;
    for (int shift = Long.SIZE - digits * DIGIT_BITS; shift < Long.SIZE; shift += DIGIT_BITS) {
      long[] source = pairs;
      int[] next = new int[mask + 2];
      for (int i = 0; i < count; i++) {
        next[((int) (source[i] >>> shift) & mask) + 1]++;
      }
      for (int digit = 1; digit <= mask; digit++) {
        next[digit] += next[digit - 1];
      }
      for (int i = 0; i < count; i++) {
        spare[next[(int) (source[i] >>> shift) & mask]++] = source[i];
      }
      pairs = spare;
      spare = source;
    }
  }

  private void write(FilterShape shape) {
    ListBlocks.Writer buckets = new ListBlocks.Writer(part);
    BitSink bits = new BitSink(buckets.sink());
    BitSet zones = new BitSet(shape.zoneCount());
    int next = 0;
    for (int bucket = 0; bucket < 1 << shape.bucketBits(); bucket++) {
      long previous = shape.firstSlot(bucket);
      int slots = 0;
      for (; next < count && shape.bucket(shape.slot(pairs[next])) == bucket; slots++) {
        long slot = shape.slot(pairs[next]);
        bits.writeUnary(slot - previous >>> shape.gapBits());
        bits.write(slot - previous & (1L << shape.gapBits()) - 1, shape.gapBits());
        previous = slot;
        if (next + 1 == count || shape.slot(pairs[next + 1]) != slot) {
          bits.write((pairs[next++] & ZONE_MASK) << 1, shape.zoneBits() + 1);
        } else {
          zones.clear();
          while (next < count && shape.slot(pairs[next]) == slot) {
            zones.set((int) (pairs[next++] & ZONE_MASK));
          }
          writeZones(shape, zones, bits);
        }
      }
      bits.align();
      buckets.endList(slots);
    }
    shape.write(part.head());
    buckets.finish(part.head());
  }

  private static void writeZones(FilterShape shape, BitSet zones, BitSink bits) {
    int count = zones.cardinality();
    bits.write((count - 1L) << 1 | 1, shape.zoneBits() + 1);
    if (shape.isListed(count)) {
      for (int zone = zones.nextSetBit(0); zone >= 0; zone = zones.nextSetBit(zone + 1)) {
        bits.write(zone, shape.zoneBits());
      }
    } else {
      for (int zone = 0; zone < shape.zoneCount(); zone++) {
        bits.write(zones.get(zone) ? 1 : 0, 1);
      }
    }
  }
}
