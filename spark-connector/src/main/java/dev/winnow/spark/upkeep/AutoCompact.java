package dev.winnow.spark.upkeep;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.sorted.MergePolicy;
import dev.winnow.writer.sorted.SortedRuns;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges small files after a write, unless the table's {@code auto_compact} is off. */
public final class AutoCompact {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCompact.class);

  /** The tables that a thread is tidying: a second one would only do the same work in vain. */
  private static final Set<String> BUSY = ConcurrentHashMap.newKeySet();

  private AutoCompact() {}

  /**
   * Never throws, because the write has committed and must not be run again.
   *
   * @param written the version that was written to, with the write's own options
   */
  public static void after(StoredTable table, TableVersion written) {
    if (!written.settings().autoCompact() || !BUSY.add(table.location())) {
      return;
    }
    try {
      Compaction compaction = new Compaction(table, new RewriteJobs());
      if (compaction.mergeSmallFiles().commits() > 0) {
        SortedRuns.merge(table, RunJob.ENGINE, MergePolicy.CHEAP, compaction::hasAdded);
      }
    } catch (Exception e) {
      // Spark throws checked exceptions that Java cannot see.
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      LOG.warn(
          "The write to {} is committed, but its small files could not be merged",
          table.location(),
          e);
    } finally {
      BUSY.remove(table.location());
    }
  }
}
