package dev.winnow.format.index.bloom;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.encoding.SlicedFilter;
import dev.winnow.format.index.encoding.SlicedFilterBuilder;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a filter of each zone's values, or of the elements of its lists.
 *
 * @param fpp the most that the chance may be that a zone is read for a value which it lacks
 */
public record BloomKind(double fpp, int granularity) implements IndexKind {
  public static final String NAME = "bloom_filter";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Map<String, String> options() {
    String rate = BigDecimal.valueOf(fpp).stripTrailingZeros().toPlainString();
    return Map.of("fpp", rate, "granularity", Integer.toString(granularity));
  }

  @Override
  public @Nullable String typesInstead(Type type) {
    Type values = type.isListType() ? type.asListType().elementType() : type;
    return values.isPrimitiveType() ? null : "values of an atomic type, or arrays or maps of them";
  }

  @Override
  public boolean serves(Term term, Filter.Leaf leaf) {
    return leaf.term().equals(term) && BloomReader.hashes(leaf) != null;
  }

  @Override
  public void build(TermValues values, Zones zones, PartBuilder part) {
    int[] offsets = values.vector() instanceof ListVector lists ? lists.offsets() : null;
    Vector keys = values.vector() instanceof ListVector lists ? lists.elements() : values.vector();
    long[] hashes = hashes(keys);
    SlicedFilterBuilder filter = new SlicedFilterBuilder(fpp, zones, part);
    for (int zone = 0; zone < zones.count(); zone++) {
      int first = offsets == null ? zones.start(zone) : offsets[zones.start(zone)];
      int end = offsets == null ? zones.end(zone) : offsets[zones.end(zone)];
      for (int key = first; key < end; key++) {
        filter.add(keys.isNull(key) ? KeyHash.NULL : hashes[key]);
      }
      filter.endZone();
    }
    filter.finish();
  }

  private static long[] hashes(Vector keys) {
    long[] hashes = new long[keys.size()];
    if (keys instanceof DictionaryVector coded) {
      long[] distinct = hashes(coded.dictionary());
      Arrays.setAll(hashes, row -> distinct[coded.codes()[row]]);
    } else if (keys instanceof BytesVector bytes) {
      for (int row = 0; row < hashes.length; row++) {
        int start = bytes.starts()[row];
        hashes[row] = KeyHash.of(bytes.data(), start, start + bytes.lengths()[row]);
      }
    } else {
      long[] values = ((LongVector) keys).values();
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = KeyHash.of(values[row]);
      }
    }
    return hashes;
  }

  @Override
  public IndexReader read(ByteSource head, Type type, Zones zones) {
    return new BloomReader(new SlicedFilter(head, zones));
  }
}
