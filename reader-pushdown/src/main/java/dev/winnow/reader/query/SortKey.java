package dev.winnow.reader.query;

import dev.winnow.format.filter.Term;
import java.io.Serializable;

/** One atomic column of an ORDER BY. As in SQL, -0.0 and 0.0 tie. */
public record SortKey(Term.Column column, boolean descending, boolean nullsFirst)
    implements Serializable {}
