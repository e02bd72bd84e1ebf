package dev.winnow.format.index.minmax;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.encoding.ValueList;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Type;

/** Keeps the bounds of each zone. Every atomic column has one of granularity 1 without asking. */
public record MinMaxKind(int granularity) implements IndexKind {
  public static final String NAME = "minmax";
  public static final MinMaxKind EACH_GRANULE = new MinMaxKind(1);

  private static final int MAX_BOUND_BYTES = 64;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Map<String, String> options() {
    return Map.of("granularity", Integer.toString(granularity));
  }

  @Override
  public boolean serves(Term term, Filter.Leaf leaf) {
    return Probe.isSetOn(term, leaf);
  }

  @Override
  public void build(TermValues values, Zones zones, PartBuilder part) {
    Vector vector = values.vector();
    VectorBuilder bounds = VectorBuilder.of(ValueKind.of(values.type()));
    boolean isTruncated = false;
    for (int zone = 0; zone < zones.count(); zone++) {
      int nullCount = vector.nullCount(zones.start(zone), zones.end(zone));
      part.head().writeVarint(nullCount);
      if (nullCount < zones.end(zone) - zones.start(zone)) {
        Extremes extremes = Extremes.of(vector, zones.start(zone), zones.end(zone));
        Value min = cutDown(extremes.min());
        Value max = cutUp(extremes.max());
        isTruncated |= !min.equals(extremes.min()) || !max.equals(extremes.max());
        bounds.appendValue(min);
        bounds.appendValue(max);
      }
    }
    part.head().writeVarint(isTruncated ? 1 : 0);
    ValueList.write(bounds.build(), 0, bounds.size(), part.head());
  }

  private static Value cutDown(Value value) {
    return value.kind() == ValueKind.LONG || value.asBytes().length <= MAX_BOUND_BYTES
        ? value
        : Value.of(Arrays.copyOf(value.asBytes(), MAX_BOUND_BYTES));
  }

  private static Value cutUp(Value value) {
    Value prefix = cutDown(value);
    Value above =
        prefix.equals(value) ? null : ValueSet.startingWith(prefix.asBytes()).range(0).end();
    return above == null ? value : above;
  }

  @Override
  public IndexReader read(ByteSource head, Type type, Zones zones) {
    int[] nullCounts = new int[zones.count()];
    Arrays.setAll(
        nullCounts,
        zone -> Objects.checkIndex(head.readCount(), zones.end(zone) - zones.start(zone) + 1));
    boolean isTruncated = head.readCount() == 1;
    Vector bounds = ValueList.read(ValueKind.of(type), head);
    VectorBuilder min = VectorBuilder.of(type);
    VectorBuilder max = VectorBuilder.of(type);
    min.reserve(nullCounts.length);
    max.reserve(nullCounts.length);
    for (int zone = 0, next = 0; zone < nullCounts.length; zone++) {
      if (nullCounts[zone] == zones.end(zone) - zones.start(zone)) {
        min.appendNull();
        max.appendNull();
      } else {
        min.appendRow(bounds, next++);
        max.appendRow(bounds, next++);
      }
    }
    return new MinMaxReader(
        zones,
        new GranuleBounds(zones.zoneRows(), min.build(), max.build(), nullCounts, isTruncated));
  }
}
