package dev.winnow.format.index.kind;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import java.io.Serializable;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * One way to index a term, with its options. It builds a sidecar part from a file's values, and
 * reads it back. Kinds with equal names and options build equal parts, in every release: {@code
 * verify} compares them.
 */
public interface IndexKind extends Serializable {
  /** The name in DDL. */
  String name();

  /** The options by their names in DDL, with defaults filled in. */
  default Map<String, String> options() {
    return Map.of();
  }

  /** How many granules make one zone, the unit that the index tells apart. */
  default int granularity() {
    return 1;
  }

  /** Null if a term may have this type, else the types that it may have, in words. */
  default @Nullable String typesInstead(Type type) {
    return type.isPrimitiveType() ? null : "values of an atomic type";
  }

  /** Whether an index on the term can ever skip a row for the leaf. */
  boolean serves(Term term, Filter.Leaf leaf);

  /** Whether the part is worth its bytes in this file, when the user has left the choice to us. */
  default boolean pays(TermValues values) {
    return true;
  }

  void build(TermValues values, Zones zones, PartBuilder part);

  /** Decodes the head that {@link #build} wrote for a term of this type. */
  IndexReader read(ByteSource head, Type type, Zones zones);
}
