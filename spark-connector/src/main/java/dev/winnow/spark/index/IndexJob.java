package dev.winnow.spark.index;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.write.Jobs;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.index.LateIndexes;
import dev.winnow.writer.sorted.SortedRuns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Builds what is missing of a table's indexes, as Spark jobs that each commit their share. A run
 * that is stopped keeps those shares, and the next one skips them.
 */
public final class IndexJob {
  /** A step has at least this many files for each core, so that few cores idle at its end. */
  private static final int FILES_PER_CORE = 8;

  /** Each step writes the whole manifest again, so a large table takes larger steps. */
  private static final int MAX_STEPS = 32;

  private static final String DESCRIPTION = "spark.job.description";

  private IndexJob() {}

  /**
   * Builds an index in the files that the table has now.
   *
   * @param name null for all indexes, the implicit ones too
   * @param isRepair whether to write sorted indexes anew, which also leaves each with one run
   */
  public static void run(
      SparkSession session,
      StoredTable table,
      @Nullable String name,
      Predicate<FileEntry> chosen,
      boolean isRepair) {
    TableVersion version = table.current();
    for (SortedIndex index : SortedIndex.of(version)) {
      if (name != null && !index.name().equalsIgnoreCase(name)) {
        continue;
      } else if (isRepair) {
        SortedRuns.commit(table, SortedRuns.rebuild(version, index, RunJob.ENGINE));
      } else {
        SortedRuns.cover(table, version, index, RunJob.ENGINE, chosen);
      }
    }
    if (name == null || SortedIndex.find(version, name) == null) {
      buildSidecars(session, table, name, chosen);
    }
  }

  private static void buildSidecars(
      SparkSession session, StoredTable table, @Nullable String name, Predicate<FileEntry> chosen) {
    TableVersion version = table.current();
    TableIndexes indexes = TableIndexes.of(version);
    LateIndexes work =
        new LateIndexes(
            indexes,
            name == null ? indexes.all() : IndexChanges.require(version, name).bind(version));
    List<StoredFile> files =
        LiveFiles.of(version).stream().filter(chosen).map(FileEntry::stored).toList();
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(session.sparkContext());
    int stepFiles =
        Math.max(FILES_PER_CORE * spark.defaultParallelism(), files.size() / MAX_STEPS + 1);
    String description = spark.getLocalProperty(DESCRIPTION);
    try {
      for (int done = 0; done < files.size(); done += stepFiles) {
        List<StoredFile> step = files.subList(done, Math.min(files.size(), done + stepFiles));
        spark.setJobDescription(
            "Building %s of %s: files %d to %d of %d"
                .formatted(
                    name == null ? "the indexes" : "index " + name,
                    version.location(),
                    done + 1,
                    done + step.size(),
                    files.size()));
        List<LateIndexes.Built> built = new ArrayList<>();
        Jobs.run(
            Jobs.oneEach(step),
            file -> Stream.ofNullable(work.build(file.next())).toList(),
            built::addAll);
        LateIndexes.commit(table, built);
      }
    } finally {
      spark.setLocalProperty(DESCRIPTION, description);
    }
  }
}
