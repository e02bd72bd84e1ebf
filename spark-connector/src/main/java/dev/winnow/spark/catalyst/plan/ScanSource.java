package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.catalyst.join.Buckets;
import dev.winnow.spark.catalyst.join.PartitionKeys;
import dev.winnow.spark.scan.WinnowScan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that sets one {@link WinnowScanExec} apart from another. Spark reuses the result of an equal
 * one.
 *
 * @param buffers present if the scan stands in for a partial aggregate
 * @param isForDriver whether a {@link DriverExec} takes the rows
 * @param buckets present if an operator above relies on the buckets
 * @param runtimeColumns those that the keys of a join will filter
 * @param sieves the keys that each task learns from the other sides of its joins
 */
public record ScanSource(
    WinnowScan scan,
    @Nullable AggregateBuffers buffers,
    boolean isForDriver,
    @Nullable Buckets buckets,
    List<Term.Column> runtimeColumns,
    List<PartitionKeys> sieves) {
  public ScanSource(WinnowScan scan, @Nullable AggregateBuffers buffers, boolean isForDriver) {
    this(scan, buffers, isForDriver, null, List.of(), List.of());
  }

  public ScanSource inBuckets(Buckets wanted) {
    return new ScanSource(scan, buffers, isForDriver, wanted, runtimeColumns, sieves);
  }

  public ScanSource filteredAtRuntime(Term.Column column) {
    List<Term.Column> columns =
        Stream.concat(runtimeColumns.stream(), Stream.of(column)).distinct().toList();
    return new ScanSource(scan, buffers, isForDriver, buckets, columns, sieves);
  }

  public ScanSource sieved(PartitionKeys keys) {
    List<PartitionKeys> all = Stream.concat(sieves.stream(), Stream.of(keys)).toList();
    return new ScanSource(scan, buffers, isForDriver, buckets, runtimeColumns, all);
  }

  ScanSource forDriver() {
    return new ScanSource(scan, buffers, true);
  }
}
