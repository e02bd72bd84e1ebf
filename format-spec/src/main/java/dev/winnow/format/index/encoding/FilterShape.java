package dev.winnow.format.index.encoding;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The dimensions of the Bloom filters of a stretch of zones. A key's slot is the top bits of its
 * hash, and a slot's bucket is the top bits of that.
 *
 * @param gapBits the plain bits of the Rice code for the gap between two slots that are in use
 */
record FilterShape(int zoneCount, int slotBits, int bucketBits, int gapBits) {
  /** A hash and a zone are sorted together in one long. */
  static final int MAX_SLOT_BITS = 44;

  /** A bucket holds 16 to 32 slots in use, which a lookup decodes in turn. */
  private static final int BUCKET_KEY_BITS = 5;

  static FilterShape of(int zoneCount, int keyCount, int sortedBits) {
    int keyBits = bitsFor(keyCount);
    int slotBits = Math.min(keyBits + Integer.SIZE, sortedBits);
    return new FilterShape(
        zoneCount, slotBits, Math.max(0, keyBits - BUCKET_KEY_BITS), slotBits - keyBits);
  }

  /** Sized by pairs of a key and a zone, since a false hit on a key in many zones costs more. */
  static int slotBits(int pairCount, double falseHitRate) {
    return Math.min(MAX_SLOT_BITS, bitsFor((long) (Math.max(1, pairCount) / falseHitRate)));
  }

  /** The bits that tell this many things apart. */
  private static int bitsFor(long count) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, count) - 1);
  }

  static FilterShape read(ByteSource head) {
    return new FilterShape(head.readCount(), bits(head), bits(head), bits(head));
  }

  private static int bits(ByteSource head) {
    return Objects.checkIndex(head.readCount(), Long.SIZE);
  }

  void write(ByteSink head) {
    IntStream.of(zoneCount, slotBits, bucketBits, gapBits).forEach(head::writeVarint);
  }

  long slot(long hash) {
    return hash >>> -slotBits;
  }

  int bucket(long slot) {
    return (int) (slot >>> slotBits - bucketBits);
  }

  long firstSlot(int bucket) {
    return (long) bucket << slotBits - bucketBits;
  }

  int zoneBits() {
    return bitsFor(zoneCount);
  }

  /** Whether a slot with this many zones lists them, rather than keeping a bit for every zone. */
  boolean isListed(int count) {
    return (long) count * zoneBits() < zoneCount;
  }
}
