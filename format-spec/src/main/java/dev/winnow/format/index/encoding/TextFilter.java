package dev.winnow.format.index.encoding;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the zones that hold all the pieces of a wanted string or pattern. */
record TextFilter(TextKind kind, SlicedFilter filter) implements IndexReader {
  /** A wrong zone costs a read, whereas these few bits cost next to nothing. */
  private static final double FALSE_HIT_RATE = 0.01;

  /** More pieces of one needle than this hardly rule out more. */
  private static final int MAX_PIECES = 64;

  static void build(TextKind kind, Vector values, Zones zones, PartBuilder part) {
    SlicedFilterBuilder filter = new SlicedFilterBuilder(FALSE_HIT_RATE, zones, part);
    PieceZones pieces =
        values instanceof DictionaryVector coded ? PieceZones.of(kind, coded, zones) : null;
    IntConsumer addZone =
        pieces != null
            ? zone -> pieces.addZone(zone, filter)
            : rowByRow(kind, (BytesVector) values.flatten(), zones, filter::add);
    for (int zone = 0; zone < zones.count(); zone++) {
      addZone.accept(zone);
      filter.endZone();
    }
    filter.finish();
  }

  private static IntConsumer rowByRow(
      TextKind kind, BytesVector text, Zones zones, LongConsumer hashes) {
    return zone -> {
      for (int row = zones.start(zone), end = zones.end(zone); row < end; row++) {
        if (!text.isNull(row)) {
          int start = text.starts()[row];
          kind.split(text.data(), start, start + text.lengths()[row], hashes);
        }
      }
    };
  }

  /** For each way to pass the leaf, the pieces that it takes; null if some way takes none. */
  static @Nullable List<long[]> alternatives(TextKind kind, Filter.Leaf leaf) {
    List<long[]> alternatives = new ArrayList<>();
    if (leaf instanceof Filter.Match match && !match.negated()) {
      alternatives.add(gather(sink -> kind.split(match.pattern(), sink)));
    } else if (leaf instanceof Filter.In in && !in.values().hasNull()) {
      List<Value> points = in.values().points(SlicedFilter.MAX_VALUES);
      if (points == null) {
        return null;
      }
      for (Value point : points) {
        byte[] text = point.asBytes();
        alternatives.add(gather(sink -> kind.split(text, 0, text.length, sink)));
      }
    } else {
      return null;
    }
    return alternatives.stream().anyMatch(hashes -> hashes.length == 0) ? null : alternatives;
  }

  /** The first hashes that a source gives. */
  private static long[] gather(Consumer<LongConsumer> source) {
    long[] hashes = new long[MAX_PIECES];
    int[] count = {0};
    source.accept(
        hash -> {
          if (count[0] < MAX_PIECES) {
            hashes[count[0]++] = hash;
          }
        });
    return Arrays.copyOf(hashes, count[0]);
  }

  @Override
  public @Nullable RowSelection select(Probe probe) {
    List<long[]> alternatives = alternatives(kind, probe.leaf());
    return alternatives == null ? null : filter.select(alternatives, probe);
  }

  @Override
  public long retainedBytes() {
    return filter.retainedBytes();
  }
}
