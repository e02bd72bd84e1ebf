package dev.winnow.format.index.encoding;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Distinct values in ascending order, a page to a block, so that a lookup reads one page. A value's
 * position is its code, and the code after the last stands for null.
 *
 * @param fences the first value of each page but the first
 */
public record ValuePages(ValueKind kind, int count, boolean hasNull, Vector fences) {
  private static final int PAGE_VALUES = 2048;

  /** Finding the two ends of a range costs about as much as testing this many values. */
  private static final int STEPS_PER_RANGE = 16;

  /** Writes the part's first blocks. */
  public static void write(Vector ascending, boolean hasNull, PartBuilder part) {
    ByteSink block = new ByteSink();
    int count = ascending.size();
    for (int first = 0; first < count; first += PAGE_VALUES) {
      ValueList.write(ascending, first, Math.min(count, first + PAGE_VALUES), block);
      part.addBlock(block);
    }
    int[] fences = IntStream.range(1, part.blockCount()).map(page -> page * PAGE_VALUES).toArray();
    part.head().writeVarint(count);
    part.head().writeVarint(hasNull ? 1 : 0);
    ValueList.write(ascending.take(fences, fences.length), 0, fences.length, part.head());
  }

  public static ValuePages read(ByteSource head, Type type) {
    ValueKind kind = ValueKind.of(type);
    ValuePages pages =
        new ValuePages(kind, head.readCount(), head.readCount() == 1, ValueList.read(kind, head));
    Objects.checkIndex(pages.count, (pages.fences.size() + 1L) * PAGE_VALUES + 1);
    return pages;
  }

  public int pageCount() {
    return (count + PAGE_VALUES - 1) / PAGE_VALUES;
  }

  /** How many codes occur, that of null included. */
  public int codeCount() {
    return hasNull ? count + 1 : count;
  }

  public Vector all(Part part) {
    if (pageCount() == 1) {
      return page(part, 0);
    }
    VectorBuilder all = VectorBuilder.of(kind);
    for (int number = 0; number < pageCount(); number++) {
      Vector page = page(part, number);
      for (int row = 0; row < page.size(); row++) {
        all.appendRow(page, row);
      }
    }
    return all.build();
  }

  /**
   * The codes that pass the probe's leaf, or null if that is unknown or too dear to find out.
   *
   * @param onlyIfUniform give up as soon as some value has passed and another has failed
   */
  public @Nullable BitSet passing(Probe probe, boolean onlyIfUniform) {
    ValueSet set = probe.exactSet();
    long lookups = set == null ? Long.MAX_VALUE : (long) set.rangeCount() * STEPS_PER_RANGE;
    if (!probe.affords(Math.min(lookups, count))) {
      return null;
    }
    BitSet codes =
        set != null && lookups <= Math.max(count, PAGE_VALUES)
            ? lookUp(set, probe.part())
            : testAll(probe, onlyIfUniform);
    if (codes == null || !hasNull) {
      return codes;
    }
    Boolean nullPasses = probe.testNull();
    if (nullPasses == null) {
      return null;
    }
    codes.set(count, nullPasses);
    return codes;
  }

  private BitSet lookUp(ValueSet set, Part part) {
    BitSet codes = new BitSet();
    for (int i = 0; i < set.rangeCount() && count > 0; i++) {
      ValueSet.Range range = set.range(i);
      Value end = range.end();
      codes.set(countBelow(range.start(), part), end == null ? count : countBelow(end, part));
    }
    return codes;
  }

  private int countBelow(Value value, Part part) {
    int page = ValueList.countBelow(fences, value);
    return page * PAGE_VALUES + ValueList.countBelow(page(part, page), value);
  }

  private @Nullable BitSet testAll(Probe probe, boolean onlyIfUniform) {
    BitSet codes = new BitSet();
    int passed = 0;
    for (int page = 0; page < pageCount(); page++) {
      boolean[] passes = probe.test(page(probe.part(), page));
      if (passes == null) {
        return null;
      }
      for (int row = 0; row < passes.length; row++) {
        if (passes[row]) {
          codes.set(page * PAGE_VALUES + row);
          passed++;
        }
      }
      if (onlyIfUniform && passed > 0 && passed < page * PAGE_VALUES + passes.length) {
        return null;
      }
    }
    return codes;
  }

  private Vector page(Part part, int page) {
    return part.block(page, bytes -> decode(page, bytes), Vector::retainedBytes);
  }

  private Vector decode(int page, byte[] bytes) {
    Vector values = ValueList.read(kind, new ByteSource(bytes, 0));
    if (values.size() != Math.min(PAGE_VALUES, count - page * PAGE_VALUES)) {
      throw new IllegalStateException("page " + page + " has " + values.size() + " values");
    }
    return values;
  }
}
