package dev.winnow.writer.compact;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.value.Value;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.FileEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A file and the range of its segment key: the bounds of the leading columns that have any. */
record Segment(FileEntry file, List<Value> lows, List<Value> highs) {
  /**
   * Files without a range come first, oldest first. Of two that start alike, the wider is first.
   */
  static final Comparator<Segment> ORDER =
      Comparator.comparing(Segment::hasRange)
          .thenComparing(Segment::compareRanges)
          .thenComparing(segment -> segment.file.data().dataSequenceNumber());

  static Segment of(FileEntry file, Layout layout) {
    List<Value> lows = new ArrayList<>();
    List<Value> highs = new ArrayList<>();
    for (Term.Column column : layout.segmentKey()) {
      Bounds bounds = file.bounds(column);
      if (bounds.low() == null || bounds.high() == null) {
        break;
      }
      lows.add(bounds.low());
      highs.add(bounds.high());
      // A later column says where a file lies only within one value of this one.
      if (!bounds.low().equals(bounds.high())) {
        break;
      }
    }
    return new Segment(file, lows, highs);
  }

  boolean hasRange() {
    return !lows.isEmpty();
  }

  /** Files that hold one and the same key do not overlap, as no cut could part them. */
  boolean overlaps(Segment other) {
    int column = firstDifference(other);
    return column >= 0
        && lows.get(column).compareTo(other.highs.get(column)) <= 0
        && other.lows.get(column).compareTo(highs.get(column)) <= 0;
  }

  boolean endsAfter(Segment other) {
    int column = firstDifference(other);
    return column >= 0 && highs.get(column).compareTo(other.highs.get(column)) > 0;
  }

  private int compareRanges(Segment other) {
    int column = firstDifference(other);
    if (column < 0) {
      return Integer.compare(lows.size(), other.lows.size());
    }
    int byStart = lows.get(column).compareTo(other.lows.get(column));
    return byStart != 0 ? byStart : other.highs.get(column).compareTo(highs.get(column));
  }

  /** The first column in which the two do not hold just one common value, or -1. */
  private int firstDifference(Segment other) {
    for (int column = 0; column < Math.min(lows.size(), other.lows.size()); column++) {
      Value value = lows.get(column);
      if (!value.equals(highs.get(column))
          || !value.equals(other.lows.get(column))
          || !value.equals(other.highs.get(column))) {
        return column;
      }
    }
    return -1;
  }
}
