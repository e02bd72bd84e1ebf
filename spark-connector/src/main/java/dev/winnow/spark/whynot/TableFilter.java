package dev.winnow.spark.whynot;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of the filters that a scan took.
 *
 * @param sqlOf gives the text with which an index on a term is declared, if there is one
 * @param implicitCast the conversion that Spark put on a column, in words, if it did
 */
public record TableFilter(
    Filter filter, Function<Term, @Nullable String> sqlOf, @Nullable String implicitCast) {}
