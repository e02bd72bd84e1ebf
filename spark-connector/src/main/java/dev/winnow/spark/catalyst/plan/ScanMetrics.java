package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import dev.winnow.reader.query.Step;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** What a scan has skipped and read, for the Spark UI and for a profile. Tasks add to it. */
final class ScanMetrics implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SQLMetric outputRows;
  private final Meter read;
  private final Map<Step, Meter> skipped = new LinkedHashMap<>();

  /** The UI's figures are fixed by the plan, while a run may give credit to further steps. */
  private final Totals totals = new Totals();

  private record Meter(SQLMetric files, SQLMetric rows, SQLMetric bytes) implements Serializable {
    static Meter of(SparkContext context, String what) {
      return new Meter(
          SQLMetrics.createMetric(context, "files " + what),
          SQLMetrics.createMetric(context, "rows " + what),
          SQLMetrics.createSizeMetric(context, "bytes " + what, -1));
    }

    void add(Amount amount) {
      if (!amount.equals(Amount.NONE)) {
        files.add(amount.files());
        rows.add(amount.rows());
        bytes.add(amount.bytes());
      }
    }

    Stream<SQLMetric> metrics() {
      return Stream.of(files, rows, bytes);
    }
  }

  ScanMetrics(SparkContext context, List<Step> steps) {
    this.outputRows = SQLMetrics.createMetric(context, "number of output rows");
    this.read = Meter.of(context, "read");
    steps.forEach(step -> skipped.put(step, Meter.of(context, "skipped by " + step.label())));
    context.register(totals);
  }

  void add(ScanCounters counters, long rowsReturned) {
    totals.add(counters);
    outputRows.add(rowsReturned);
    read.add(counters.read());
    skipped.forEach((step, meter) -> meter.add(counters.skipped().getOrDefault(step, Amount.NONE)));
  }

  /** Tells the UI of what was added on the driver; Spark forwards what tasks add. */
  void post(SparkContext context) {
    String execution = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    SQLMetrics.postDriverMetricUpdates(context, execution, byName().values().toSeq());
  }

  ScanCounters totals() {
    return totals.value();
  }

  scala.collection.immutable.Map<String, SQLMetric> byName() {
    Map<String, SQLMetric> metrics = new HashMap<>(Map.of("numOutputRows", outputRows));
    Stream.concat(Stream.of(read), skipped.values().stream())
        .flatMap(Meter::metrics)
        .forEach(metric -> metrics.put(metric.name().get(), metric));
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(metrics));
  }

  private static final class Totals extends AccumulatorV2<ScanCounters, ScanCounters> {
    private static final long serialVersionUID = 1L;

    /** Null for nothing, also while it is deserialised: a heartbeat may ask for it by then. */
    private @Nullable ScanCounters sum;

    @Override
    public synchronized boolean isZero() {
      return sum == null;
    }

    @Override
    public synchronized Totals copy() {
      Totals copy = new Totals();
      copy.sum = sum;
      return copy;
    }

    @Override
    public synchronized void reset() {
      sum = null;
    }

    /** Never changes a sum in place, since a task's heartbeat may be sending it. */
    @Override
    public synchronized void add(ScanCounters counters) {
      ScanCounters both = new ScanCounters();
      both.add(value());
      both.add(counters);
      sum = both;
    }

    @Override
    public void merge(AccumulatorV2<ScanCounters, ScanCounters> other) {
      add(other.value());
    }

    @Override
    public synchronized ScanCounters value() {
      return sum == null ? new ScanCounters() : sum;
    }
  }
}
