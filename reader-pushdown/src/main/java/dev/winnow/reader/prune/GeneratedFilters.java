package dev.winnow.reader.prune;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.generated.Implications;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Query;
import java.util.List;

/** Lets a query prune by generated columns that it does not name. */
public final class GeneratedFilters {
  private static final Cache<TableVersion, Implications> BY_VERSION =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  private GeneratedFilters() {}

  /** A query with the same result in this version of the table, but not in any other. */
  public static Query addedTo(Query query, TableVersion table) {
    Filter implied = implied(query.filter(), table);
    if (implied.equals(Filter.TRUE)) {
      return query;
    }
    List<FileEntry> unchecked = unchecked(table);
    // Tests of columns go first: they cannot fail, and spare the expressions most rows.
    return query.withFilter(
        Filter.and(
            List.of(Filter.or(List.of(RowColumn.inFiles(unchecked), implied)), query.filter())));
  }

  /** What a filter says of the generated columns, in the files whose values were checked. */
  public static Filter implied(Filter filter, TableVersion table) {
    if (filter.equals(Filter.TRUE)) {
      return filter;
    }
    Implications implications = BY_VERSION.get(table, Implications::new);
    return implications.expressions().isEmpty() ? Filter.TRUE : implications.of(filter);
  }

  /** The expressions of the generated columns, as a filter must have them. */
  public static List<Term> expressions(TableVersion table) {
    return BY_VERSION.get(table, Implications::new).expressions();
  }

  /** The live files in which a generated column may contradict its expression. */
  public static List<FileEntry> unchecked(TableVersion table) {
    return GeneratedColumn.of(table).isEmpty()
        ? List.of()
        : LiveFiles.of(table).stream()
            .filter(file -> !GeneratedColumn.holdIn(file.name()))
            .toList();
  }
}
