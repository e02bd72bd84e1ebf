package dev.winnow.format.index;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.kind.IndexKind;
import java.io.Serializable;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An index of one kind on one term. An index on a tuple is several of these with one name. */
public final class Index implements Serializable {
  private static final long serialVersionUID = 1L;

  private final @Nullable String name;
  private final IndexKind kind;
  private final Term term;
  private final boolean isAutomatic;
  private final String partKey;

  private Index(@Nullable String name, IndexKind kind, Term term, boolean isAutomatic) {
    this.name = name;
    this.kind = kind;
    this.term = term;
    this.isAutomatic = isAutomatic;
    String options =
        new TreeMap<>(kind.options())
            .entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
    this.partKey = kind.name() + "(" + options + ")" + term.key();
  }

  /** An index that the user declared. */
  public static Index named(String name, IndexKind kind, Term term) {
    return new Index(name, kind, term, false);
  }

  /** An index that follows from the table's properties. */
  public static Index implicit(IndexKind kind, Term term, boolean isAutomatic) {
    return new Index(null, kind, term, isAutomatic);
  }

  /** Null for an implicit index. */
  public @Nullable String name() {
    return name;
  }

  public IndexKind kind() {
    return kind;
  }

  public Term term() {
    return term;
  }

  /** Whether it is built only in the files where it pays. */
  public boolean isAutomatic() {
    return isAutomatic;
  }

  public boolean serves(Filter.Leaf leaf) {
    return kind.serves(term, leaf);
  }

  /** The name of its part in a sidecar. It says what the part holds, so it is never stale. */
  public String partKey() {
    return partKey;
  }

  /** The name of an empty part which says that the index was not worth building for a file. */
  String declinedKey() {
    return "-" + partKey;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Index index
        && partKey.equals(index.partKey)
        && Objects.equals(name, index.name);
  }

  @Override
  public int hashCode() {
    return partKey.hashCode();
  }

  @Override
  public String toString() {
    return kind.name() + " index " + (name == null ? "" : name + " ") + "on " + term.name();
  }
}
