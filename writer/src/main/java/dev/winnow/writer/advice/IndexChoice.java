package dev.winnow.writer.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.writer.history.Demand;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An index that a table has, or might have.
 *
 * @param name absent for a new one, and for one that follows from the table's properties
 * @param kind absent for a sorted index
 * @param include the ids of the fields that a sorted index holds beside its terms
 * @param coverage the share of the rows for which it is built
 */
public record IndexChoice(
    Origin origin,
    @Nullable String name,
    @Nullable IndexKind kind,
    List<Term> terms,
    List<Integer> include,
    double coverage) {

  /** Why the table has the index. */
  public enum Origin {
    NEW,
    DECLARED,
    /** A bitmap that the table's properties demand. */
    LISTED,
    /** A bitmap in the files where it pays. */
    AUTOMATIC
  }

  static IndexChoice of(IndexKind kind, Term term) {
    return new IndexChoice(Origin.NEW, null, kind, List.of(term), List.of(), 1);
  }

  static IndexChoice sorted(List<Term> keys, List<Integer> include) {
    return new IndexChoice(Origin.NEW, null, null, keys, include, 1);
  }

  IndexChoice covering(double share) {
    return new IndexChoice(origin, name, kind, terms, include, share);
  }

  /** Whether the two differ at most in how far they are built. */
  boolean isSameAs(IndexChoice other) {
    return covering(1).equals(other.covering(1));
  }

  boolean isSorted() {
    return kind == null;
  }

  boolean isBitmapOf(int fieldId) {
    return kind instanceof BitmapKind
        && terms.stream().anyMatch(t -> t instanceof Term.Column c && c.fieldId() == fieldId);
  }

  /** The atomic fields whose values a sorted index holds. */
  Set<Integer> heldFields(Schema schema) {
    Stream<Term.Column> keys =
        terms.stream().filter(Term.Column.class::isInstance).map(Term.Column.class::cast);
    return Stream.concat(keys, include.stream().map(id -> Term.Column.of(schema, id)))
        .flatMap(Demand::leafIds)
        .collect(Collectors.toSet());
  }
}
