package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.scan.WinnowScan;
import org.jspecify.annotations.Nullable;

/**
 * All that sets one {@link WinnowScanExec} apart from another. Spark reuses the result of an equal
 * one.
 *
 * @param buffers present if the scan stands in for a partial aggregate
 * @param isForDriver whether a {@link DriverExec} takes the rows
 */
public record ScanSource(WinnowScan scan, @Nullable AggregateBuffers buffers, boolean isForDriver) {
  ScanSource forDriver() {
    return new ScanSource(scan, buffers, true);
  }
}
