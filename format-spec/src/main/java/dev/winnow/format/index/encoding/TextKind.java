package dev.winnow.format.index.encoding;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import java.util.function.LongConsumer;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A kind that cuts strings into pieces, and keeps the pieces of each zone in a sliced filter. */
public interface TextKind extends IndexKind {
  /** Gives the hash of each piece of a whole string. */
  void split(byte[] data, int start, int end, LongConsumer hashes);

  /** Gives hashes of pieces that every string with the pattern has. */
  void split(TextPattern pattern, LongConsumer hashes);

  @Override
  default @Nullable String typesInstead(Type type) {
    return type.typeId() == Type.TypeID.STRING ? null : "strings";
  }

  @Override
  default boolean serves(Term term, Filter.Leaf leaf) {
    return leaf.term().equals(term) && TextFilter.alternatives(this, leaf) != null;
  }

  @Override
  default void build(TermValues values, Zones zones, PartBuilder part) {
    TextFilter.build(this, values.vector(), zones, part);
  }

  @Override
  default IndexReader read(ByteSource head, Type type, Zones zones) {
    return new TextFilter(this, new SlicedFilter(head, zones));
  }
}
