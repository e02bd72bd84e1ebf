package dev.winnow.format.layout;

import dev.winnow.format.filter.Term;
import java.io.Serializable;

/** One column of a clustering key. Nulls come first when ascending, and last when descending. */
public record SortColumn(Term.Column column, boolean descending) implements Serializable {}
