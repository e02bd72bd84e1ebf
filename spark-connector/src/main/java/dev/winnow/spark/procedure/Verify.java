package dev.winnow.spark.procedure;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.metadata.Rows;
import dev.winnow.spark.upkeep.ForeignValues;
import dev.winnow.spark.upkeep.VerifyJob;
import dev.winnow.writer.verify.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Checks a table's files, and returns one row for each problem. */
final class Verify extends SimpleProcedure {
  private static final Set<Problem.Check> UNREADABLE =
      Set.of(Problem.Check.METADATA, Problem.Check.CHECKSUM);

  Verify(TableCatalog catalog) {
    super(
        catalog,
        "verify",
        "Checks checksums, order, buckets, key uniqueness and indexes",
        "file_path STRING, kind STRING, problem STRING",
        TABLE);
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    TableVersion version = table.stored().current();
    List<Problem> problems = new ArrayList<>(VerifyJob.run(SparkSession.active(), version));
    // A file that cannot be read would fail the scan for generated values.
    if (problems.stream().map(Problem::check).noneMatch(UNREADABLE::contains)) {
      problems.addAll(ForeignValues.problems(version));
    }
    return problems.stream()
        .sorted(Comparator.comparing(Problem::check).thenComparing(Problem::toString))
        .map(Verify::row)
        .toList();
  }

  private static InternalRow row(Problem problem) {
    return Rows.row(
        problem.location(), problem.check().name().toLowerCase(Locale.ROOT), problem.detail());
  }
}
