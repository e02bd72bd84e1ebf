package dev.winnow.spark.write;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.spark.catalyst.write.RowCondition;
import dev.winnow.spark.history.QueryHistory;
import dev.winnow.spark.history.Tally;
import dev.winnow.writer.commit.Removals;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.history.ScanUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** DELETE and TRUNCATE: whole files go by metadata, and other rows by deletion vectors. */
public final class RowDeletion {
  public static final Removals REMOVALS =
      new Removals(plan -> matchingRows(plan, Split::matchingRows));

  private RowDeletion() {}

  public static boolean canDelete(Predicate[] conjuncts) {
    return RowCondition.canExpress(conjuncts);
  }

  public static void delete(String name, StoredTable table, Predicate[] conjuncts) {
    TableVersion start = table.current();
    delete(name, table, start, RowCondition.of(conjuncts).toFilter(start));
  }

  /** Finds the rows anew in the version that the commit follows, so nothing can conflict. */
  public static void delete(String name, StoredTable table, TableVersion start, Filter filter) {
    Removals removals =
        new Removals(
            plan -> {
              Tally tally = QueryHistory.begin(name, start, plan.query(), ScanUse.NONE);
              return matchingRows(plan, split -> tallied(split, tally));
            });
    new TableCommit(table, start).deleting(at -> removals.matching(at, filter)).commit(List.of());
  }

  private static Map<String, RoaringBitmap> tallied(Split split, Tally tally) {
    long openedAt = System.nanoTime();
    ScanCounters counters = new ScanCounters();
    Map<String, RoaringBitmap> rows = split.matchingRows(counters);
    tally.add(
        counters, rows.values().stream().mapToLong(RoaringBitmap::getCardinality).sum(), openedAt);
    return rows;
  }

  private static List<Map<String, RoaringBitmap>> matchingRows(
      ScanPlan plan, SerializableFunction<Split, Map<String, RoaringBitmap>> search) {
    if (plan.estimates().isCheap()) {
      return List.of(search.apply(plan.wholeSplit()));
    }
    List<Split> splits = plan.splits(Jobs.context().defaultParallelism());
    List<Map<String, RoaringBitmap>> matches = new ArrayList<>();
    Jobs.run(Jobs.oneEach(splits), split -> search.apply(split.next()), matches::add);
    return matches;
  }
}
