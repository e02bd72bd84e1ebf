package dev.winnow.format.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stretches of one file that were read ahead of their use: near ones joined, and all at once. */
public final class Fetched {
  public static final Fetched NOTHING = new Fetched(List.of());

  /** Each array is this much longer than its stretch, for decoders that read whole words. */
  private static final int SLACK = Long.BYTES;

  /** Requests run side by side, so one more costs only about as much as this many bytes. */
  public static final int GAP = 128 << 10;

  /** Several connections carry more than one does. */
  private static final int LARGEST_JOINED = 2 << 20;

  /** One stretch. The bytes must not be changed. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Piece(ByteRange range, byte[] bytes) {}

  private final NavigableMap<Long, Piece> pieces = new TreeMap<>();

  private Fetched(List<Piece> read) {
    read.forEach(piece -> pieces.put(piece.range().start(), piece));
  }

  /** Reads ranges that come in any order. Each lies whole in one piece. */
  public static Fetched read(RandomInput input, List<ByteRange> ranges) {
    return new Fetched(
        Overlap.map(
            true,
            join(ranges),
            range -> {
              byte[] bytes = new byte[range.length() + SLACK];
              input.read(range.start(), bytes, 0, range.length());
              return new Piece(range, bytes);
            }));
  }

  /** The requests that serve these ranges. */
  public static List<ByteRange> join(List<ByteRange> ranges) {
    List<ByteRange> joined = new ArrayList<>();
    for (ByteRange range :
        ranges.stream().sorted(Comparator.comparingLong(ByteRange::start)).toList()) {
      ByteRange last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null
          && (range.start() < last.end()
              || (range.start() - last.end() <= GAP
                  && range.end() - last.start() <= LARGEST_JOINED))) {
        joined.set(
            joined.size() - 1, new ByteRange(last.start(), Math.max(last.end(), range.end())));
      } else {
        joined.add(range);
      }
    }
    return joined;
  }

  /** The piece that holds all the bytes from one position up to another, if there is one. */
  public @Nullable Piece find(long start, long end) {
    Map.Entry<Long, Piece> before = pieces.floorEntry(start);
    return before != null && before.getValue().range().end() >= end ? before.getValue() : null;
  }

  /** A copy of those bytes, if they are here. */
  public byte @Nullable [] copy(long start, int length) {
    Piece piece = find(start, start + length);
    if (piece == null) {
      return null;
    }
    int from = (int) (start - piece.range().start());
    return Arrays.copyOfRange(piece.bytes(), from, from + length);
  }

  public long size() {
    return pieces.values().stream().mapToLong(piece -> piece.range().length()).sum();
  }
}
