package dev.winnow.spark.scan;

import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.query.ScanCounters;
import java.util.function.Supplier;

/** One execution of a scan: its plan, and what it has skipped and read so far. */
public record ScanRun(ScanPlan plan, Supplier<ScanCounters> counters) {}
