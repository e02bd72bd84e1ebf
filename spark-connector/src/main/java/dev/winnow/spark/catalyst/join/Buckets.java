package dev.winnow.spark.catalyst.join;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.SortKey;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Has a scan read whole buckets, as Spark's hash partitions of the distribution key.
 *
 * @param count the number of partitions, which divides the number of buckets
 * @param order the start of the clustering key by which each partition is merged, if any
 */
public record Buckets(List<Term.Column> key, int count, List<SortKey> order) {
  /** One partition for each bucket, or null if the scan's rows are not known to lie in buckets. */
  static @Nullable Buckets of(WinnowScanExec scan) {
    ScanPlan plan = scan.source().scan().plan();
    Layout layout = plan.commonLayout();
    if (layout == null
        || layout.distributionKey().isEmpty()
        || scan.source().isForDriver()
        || plan.query().hasLimit()) {
      return null;
    }
    ScanColumns columns = new ScanColumns(scan);
    for (Term.Column column : layout.distributionKey()) {
      Expression key = columns.expression(column);
      // A key that was widened since has another hash.
      if (key == null || !column.type().equals(SparkTypes.storedType(key.dataType()))) {
        return null;
      }
    }
    return new Buckets(layout.distributionKey(), layout.bucketCount(), List.of());
  }

  Buckets coalesced(int partitions) {
    return new Buckets(key, partitions, order);
  }

  /** Merged by this many columns of the clustering key, or by as many as Spark's order shares. */
  Buckets merged(WinnowScanExec scan, int length) {
    ScanPlan plan = scan.source().scan().plan();
    if (length <= order.size()
        || plan.query().aggregation() != null
        || !plan.bucketSizes(count).canMerge(plan.estimates())) {
      return this;
    }
    ScanColumns columns = new ScanColumns(scan);
    List<SortKey> keys = new ArrayList<>();
    for (SortColumn sorted : requireNonNull(plan.commonLayout()).clusteringKey()) {
      Expression key = columns.expression(sorted.column());
      if (key == null) {
        break;
      }
      keys.add(
          new SortKey(
              requireNonNull(columns.column(key)), sorted.descending(), !sorted.descending()));
      // Spark takes the two zeros for equal. Files keep them apart, which breaks the next column.
      if (keys.size() == length || SortableDouble.holds(sorted.column().type())) {
        break;
      }
    }
    return new Buckets(key, count, List.copyOf(keys));
  }

  public Partitioning partitioning(WinnowScanExec scan) {
    ScanColumns columns = new ScanColumns(scan);
    return new BucketPartitioning(
        Seqs.of(key.stream().map(column -> requireNonNull(columns.expression(column))).toList()),
        count);
  }

  public Seq<SortOrder> ordering(WinnowScanExec scan) {
    ScanColumns columns = new ScanColumns(scan);
    List<SortOrder> ordering = new ArrayList<>();
    for (SortKey sorted : order) {
      ordering.add(
          SortOrder$.MODULE$.apply(
              requireNonNull(columns.expression(sorted.column())),
              sorted.descending() ? Descending$.MODULE$ : Ascending$.MODULE$,
              Seqs.of(List.of())));
    }
    return Seqs.of(ordering);
  }

  public List<Split> splits(ScanPlan plan) {
    return plan.splitsByBucket(count).stream().map(split -> split.merged(order)).toList();
  }

  /** The lines for EXPLAIN. */
  public List<String> describe() {
    String buckets = "Buckets: " + count + " by " + key.stream().map(Term::name).toList();
    List<String> sorted =
        order.stream().map(by -> by.column().name() + (by.descending() ? " DESC" : "")).toList();
    return order.isEmpty() ? List.of(buckets) : List.of(buckets, "Merged By: " + sorted);
  }
}
