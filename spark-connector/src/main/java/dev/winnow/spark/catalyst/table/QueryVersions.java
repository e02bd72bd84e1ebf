package dev.winnow.spark.catalyst.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.jspecify.annotations.Nullable;

/**
 * Gives each query one version of a table that no catalog names. Spark reloads a catalog's tables
 * for each query, but would read a path as it was when the DataFrame was made.
 */
public final class QueryVersions {
  /** A DataFrame's writes share its tracker, but each finished phase changes the summaries. */
  private record Planning(Object phases, Map<StoredTable, TableVersion> versions) {}

  private static final Cache<QueryPlanningTracker, Planning> PLANNING =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  private QueryVersions() {}

  /** Spark loads a table to analyse a query, and once more, outside any phase, to run it. */
  public static @Nullable TableVersion load(StoredTable table) {
    return QueryPlanningTracker.get().isDefined() ? table.find() : table.findAgain();
  }

  /** The version that was newest when the query being optimised first asked. */
  public static TableVersion of(StoredTable table) {
    if (QueryPlanningTracker.get().isEmpty()) {
      return table.current();
    }
    QueryPlanningTracker query = QueryPlanningTracker.get().get();
    Object phases = query.phases();
    return PLANNING
        .asMap()
        .compute(
            query,
            (key, known) ->
                known != null && known.phases().equals(phases)
                    ? known
                    : new Planning(phases, new ConcurrentHashMap<>()))
        .versions()
        .computeIfAbsent(
            table, absent -> Objects.requireNonNullElseGet(table.findAgain(), table::current));
  }
}
