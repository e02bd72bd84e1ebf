package dev.winnow.format.index.encoding;

import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The zones of each piece of dictionary-encoded text. Each distinct string is cut once, and passes
 * all of its zones to a piece a word at a time, so the work per row is one bit.
 */
final class PieceZones {
  private static final int MAX_PIECES = 1 << 16;

  /** Bits for zones may take this many words for each row of the file. */
  private static final int WORDS_PER_ROW = 2;

  private final int words;
  private final int limit;

  /** An open-addressed table of piece numbers, counted from 1. */
  private final int[] slots;

  private final long[] hashes;
  private long[] zoneBits = new long[0];
  private int count;
  private boolean isOverfull;

  private PieceZones(int words, int limit) {
    this.words = words;
    this.limit = limit;
    this.slots = new int[4 * Integer.highestOneBit(limit)];
    this.hashes = new long[limit];
  }

  /** Null if there are too many strings or pieces for this to be the cheaper way. */
  static @Nullable PieceZones of(TextKind kind, DictionaryVector text, Zones zones) {
    BytesVector strings = (BytesVector) text.dictionary();
    int words = (zones.count() + Long.SIZE - 1) / Long.SIZE;
    long budget = Math.min(Integer.MAX_VALUE / 2, (long) WORDS_PER_ROW * text.size());
    if (words == 0 || (long) strings.size() * words > budget) {
      return null;
    }
    long[] zonesOfString = new long[strings.size() * words];
    for (int zone = 0; zone < zones.count(); zone++) {
      for (int row = zones.start(zone), end = zones.end(zone); row < end; row++) {
        if (!text.isNull(row)) {
          zonesOfString[text.codes()[row] * words + (zone >>> 6)] |= 1L << zone;
        }
      }
    }
    PieceZones pieces = new PieceZones(words, (int) Math.min(MAX_PIECES, budget / words));
    for (int code = 0; code < strings.size() && !pieces.isOverfull; code++) {
      int start = strings.starts()[code];
      int first = code * words;
      kind.split(
          strings.data(),
          start,
          start + strings.lengths()[code],
          hash -> pieces.add(hash, zonesOfString, first));
    }
    return pieces.isOverfull ? null : pieces;
  }

  private void add(long hash, long[] source, int first) {
    int slot = (int) hash & (slots.length - 1);
    while (slots[slot] != 0 && hashes[slots[slot] - 1] != hash) {
      slot = (slot + 1) & (slots.length - 1);
    }
    if (slots[slot] == 0) {
      if (count == limit) {
        isOverfull = true;
        return;
      }
      if (count * words == zoneBits.length) {
        zoneBits = Arrays.copyOf(zoneBits, Math.min(limit, 2 * count + 1) * words);
      }
      hashes[count++] = hash;
      slots[slot] = count;
    }
    int target = (slots[slot] - 1) * words;
    for (int word = 0; word < words; word++) {
      zoneBits[target + word] |= source[first + word];
    }
  }

  void addZone(int zone, SlicedFilterBuilder filter) {
    for (int piece = 0; piece < count; piece++) {
      if ((zoneBits[piece * words + (zone >>> 6)] & (1L << zone)) != 0) {
        filter.add(hashes[piece]);
      }
    }
  }
}
