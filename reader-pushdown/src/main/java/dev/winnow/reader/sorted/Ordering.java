package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Query;
import java.io.Serializable;
import java.util.List;

/**
 * An ORDER BY, which unlike a query's own may have expressions and no limit.
 *
 * @param limit how many of the first rows are needed
 */
public record Ordering(List<Key> keys, long limit) implements Serializable {
  public static final long ALL_ROWS = Long.MAX_VALUE;

  /** An atomic term, and where its values and its nulls go. */
  public record Key(Term term, boolean descending, boolean nullsFirst) implements Serializable {}

  /** The query's own order and limit, either of which may be absent. */
  public static Ordering of(Query query) {
    return new Ordering(
        query.order().stream()
            .map(key -> new Key(key.column(), key.descending(), key.nullsFirst()))
            .toList(),
        query.limit());
  }
}
