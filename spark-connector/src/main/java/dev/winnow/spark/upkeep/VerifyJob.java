package dev.winnow.spark.upkeep;

import dev.winnow.format.io.SharedCache;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.write.Jobs;
import dev.winnow.writer.verify.FileCheck;
import dev.winnow.writer.verify.MetadataCheck;
import dev.winnow.writer.verify.Problem;
import dev.winnow.writer.verify.RunCheck;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Finds what is wrong with a table's current snapshot. */
public final class VerifyJob {
  private static final int TASKS_A_CORE = 8;
  private static final int MAX_DUPLICATES = 100;

  private VerifyJob() {}

  public static List<Problem> run(SparkSession session, TableVersion table) {
    // What was cached from a file says nothing of the file as it is now.
    SharedCache.clear();
    List<Problem> problems = new ArrayList<>(MetadataCheck.run(table));
    if (problems.stream().anyMatch(problem -> problem.check() == Problem.Check.METADATA)) {
      return problems;
    }
    List<FileEntry> files = LiveFiles.of(table);
    int taskCount = Math.min(files.size(), TASKS_A_CORE * Jobs.context().defaultParallelism());
    List<List<FileCheck>> tasks = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      if (i < taskCount) {
        tasks.add(new ArrayList<>());
      }
      tasks.get(i % taskCount).add(FileCheck.of(table, files.get(i)));
    }
    Jobs.run(Jobs.oneEach(tasks), VerifyJob::check, problems::addAll);
    if (problems.stream().noneMatch(problem -> problem.check() == Problem.Check.CHECKSUM)) {
      problems.addAll(duplicateKeys(session, table));
      problems.addAll(runs(table));
    }
    return problems;
  }

  private static List<Problem> runs(TableVersion table) {
    List<Problem> problems = new ArrayList<>();
    List<RunCheck> checks = RunCheck.of(table, problems);
    List<RunCheck.Result> results = new ArrayList<>();
    Jobs.run(Jobs.oneEach(checks), task -> task.next().check(), results::add);
    problems.addAll(RunCheck.problems(results));
    return problems;
  }

  private static List<Problem> check(Iterator<List<FileCheck>> task) {
    SharedCache.clear();
    return task.next().stream().flatMap(check -> check.run().stream()).toList();
  }

  private static List<Problem> duplicateKeys(SparkSession session, TableVersion table) {
    PrimaryKey key = table.primaryKey();
    if (key == null || table.snapshot() == null) {
      return List.of();
    }
    Column[] columns =
        key.columns().stream()
            .map(column -> functions.col(SqlText.column(table.schema(), column.fieldId())))
            .toArray(Column[]::new);
    // One struct, so that the plan cannot trust the very buckets that are being checked.
    return session
        .read()
        .format(WinnowTable.PROVIDER)
        .load(table.location())
        .groupBy(functions.struct(columns).as("key"))
        .count()
        .where("count > 1")
        .selectExpr("CAST(key AS STRING)", "count")
        .takeAsList(MAX_DUPLICATES)
        .stream()
        .map(
            row ->
                new Problem(
                    Problem.Check.KEY,
                    null,
                    "The primary key %s is in %d rows".formatted(row.get(0), row.getLong(1))))
        .toList();
  }
}
