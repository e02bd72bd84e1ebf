package dev.winnow.spark.write;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.spark.catalyst.write.RowCondition;
import dev.winnow.writer.commit.Removals;
import dev.winnow.writer.commit.TableCommit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** DELETE and TRUNCATE: whole files go by metadata, and other rows by deletion vectors. */
public final class RowDeletion {
  public static final Removals REMOVALS = new Removals(RowDeletion::matchingRows);

  private RowDeletion() {}

  public static boolean canDelete(Predicate[] conjuncts) {
    return RowCondition.canExpress(conjuncts);
  }

  public static void delete(StoredTable table, Predicate[] conjuncts) {
    TableVersion start = table.current();
    delete(table, start, RowCondition.of(conjuncts).toFilter(start));
  }

  /** Finds the rows anew in the version that the commit follows, so nothing can conflict. */
  public static void delete(StoredTable table, TableVersion start, Filter filter) {
    new TableCommit(table, start).deleting(at -> REMOVALS.matching(at, filter)).commit(List.of());
  }

  private static List<Map<String, RoaringBitmap>> matchingRows(ScanPlan plan) {
    if (plan.estimates().isCheap()) {
      return List.of(plan.wholeSplit().matchingRows());
    }
    JavaSparkContext spark =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
    List<Split> splits = plan.splits(spark.defaultParallelism());
    List<Map<String, RoaringBitmap>> matches = new ArrayList<>();
    // The splits go in the closure, which is never serialised with Kryo.
    List<Integer> numbers = IntStream.range(0, splits.size()).boxed().toList();
    Jobs.run(
        spark.parallelize(numbers, numbers.size()),
        number -> splits.get(number.next()).matchingRows(),
        matches::add);
    return matches;
  }
}
