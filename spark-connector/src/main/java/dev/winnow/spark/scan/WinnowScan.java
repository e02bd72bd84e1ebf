package dev.winnow.spark.scan;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.sorted.IndexPlanner;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.spark.catalyst.filter.Conditions;
import dev.winnow.spark.history.QueryHistory;
import dev.winnow.spark.history.Tally;
import dev.winnow.writer.history.ScanUse;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A query on one snapshot of a table. Two scans are equal if they return the same rows. */
public final class WinnowScan implements SupportsReportStatistics {
  private final String tableName;
  private final TableVersion version;
  private final Conditions conditions;
  private final StructType columns;
  private final Variant variant;
  private final Streams streams;

  /** Spark plans a query several times over; the files are pruned once for each variant. */
  private final Map<Variant, Optional<ScanPlan>> plans;

  private final Queue<ScanRun> runs;

  /** The query as Spark pushed it, and what its plan does with the rows. */
  private final Query pushed;

  private final AtomicReference<ScanUse> use;

  private @Nullable ScanPlan plan;
  private @Nullable Statistics statistics;

  /**
   * A query, and how its rows must be read.
   *
   * @param order that in which the splits must give the rows, if any
   */
  private record Variant(Query query, boolean needsDataFiles, @Nullable Ordering order) {}

  /** Starts the stream of a scan's table. */
  public interface Streams {
    MicroBatchStream start(WinnowScan scan, String checkpoint);
  }

  WinnowScan(
      String tableName,
      TableVersion version,
      Conditions conditions,
      StructType columns,
      Query query,
      Streams streams) {
    this.streams = streams;
    this.tableName = tableName;
    this.version = version;
    this.conditions = conditions;
    this.columns = columns;
    this.variant = new Variant(query, false, null);
    this.plans = new ConcurrentHashMap<>();
    this.runs = new ConcurrentLinkedQueue<>();
    this.pushed = query;
    this.use = new AtomicReference<>(ScanUse.NONE);
  }

  private WinnowScan(WinnowScan origin, Variant variant) {
    this.tableName = origin.tableName;
    this.streams = origin.streams;
    this.version = origin.version;
    this.conditions = origin.conditions;
    this.columns = origin.columns;
    this.variant = variant;
    this.plans = origin.plans;
    this.runs = origin.runs;
    this.pushed = origin.pushed;
    this.use = origin.use;
  }

  /** A variant that a physical plan runs in this scan's place. */
  public WinnowScan with(Query other) {
    return new WinnowScan(this, new Variant(other, variant.needsDataFiles(), null));
  }

  /** A variant that takes no row from an index, so that each has a file. */
  public WinnowScan fromDataFiles() {
    return new WinnowScan(this, new Variant(query(), true, null));
  }

  /** A variant whose rows come in an order, or null if no sorted index gives that. */
  public @Nullable WinnowScan inOrder(Ordering order) {
    WinnowScan ordered = new WinnowScan(this, new Variant(query(), false, order));
    return ordered.findPlan().isPresent() ? ordered : null;
  }

  public boolean isOrdered() {
    return variant.order() != null;
  }

  private Optional<ScanPlan> findPlan() {
    return plans.computeIfAbsent(
        variant,
        wanted -> {
          Ordering order = wanted.order();
          if (order != null) {
            return Optional.ofNullable(IndexPlanner.inOrder(version, query(), order));
          }
          return Optional.of(
              wanted.needsDataFiles()
                  ? IndexPlanner.fromDataFiles(version, query())
                  : IndexPlanner.cheapest(version, query()));
        });
  }

  public String tableName() {
    return tableName;
  }

  public TableVersion version() {
    return version;
  }

  public Conditions conditions() {
    return conditions;
  }

  public Query query() {
    return variant.query();
  }

  public synchronized ScanPlan plan() {
    if (plan == null) {
      plan = findPlan().orElseThrow();
    }
    return plan;
  }

  /** The executions of this scan and of its variants, to which each adds itself as it starts. */
  public Queue<ScanRun> runs() {
    return runs;
  }

  public ScanUse use() {
    return Objects.requireNonNull(use.get());
  }

  public void usedAs(ScanUse found) {
    use.set(found);
  }

  /** Enters an execution in the table's history, and gives what its splits report to. */
  public Tally begin() {
    return QueryHistory.begin(tableName, version, pushed, use());
  }

  @Override
  public StructType readSchema() {
    return columns;
  }

  @Override
  public String description() {
    return tableName + " " + String.join(", ", ScanText.lines(this));
  }

  @Override
  public synchronized Statistics estimateStatistics() {
    if (statistics == null) {
      statistics = new ScanStatistics(this);
    }
    return statistics;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public Batch toBatch() {
    return new SplitBatch(this);
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    return streams.start(this, checkpoint);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WinnowScan scan
        && version.location().equals(scan.version.location())
        && Objects.equals(version.snapshot(), scan.version.snapshot())
        && columns.equals(scan.columns)
        && variant.equals(scan.variant);
  }

  @Override
  public int hashCode() {
    return Objects.hash(version.location(), variant);
  }
}
