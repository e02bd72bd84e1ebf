package dev.winnow.spark.write;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.generated.GeneratedValues;
import dev.winnow.spark.catalyst.stream.SinkStrategy;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.upkeep.AutoCompact;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.key.Tombstones;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.V1Write;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.sources.InsertableRelation;

/**
 * One append or overwrite. It is a V1 write because that hands over the query, so that {@link
 * LoadJob} can shuffle columns in place of rows.
 */
public final class WinnowWrite implements V1Write, RequiresDistributionAndOrdering {
  private final StoredTable table;
  private final TableVersion start;
  private final TableVersion version;
  private final WriteOptions options;
  private final Overwrite overwrite;
  private final Filter overwritten;
  private final Set<String> omitted;

  WinnowWrite(
      StoredTable table,
      TableVersion start,
      TableVersion version,
      WriteOptions options,
      Overwrite overwrite,
      Set<String> omitted) {
    this.omitted = omitted;
    this.table = table;
    this.start = start;
    this.version = version;
    this.options = options;
    this.overwrite = overwrite;
    this.overwritten =
        overwrite instanceof Overwrite.Where where
            ? where.condition().toFilter(version)
            : Filter.TRUE;
  }

  /** Writes and commits rows that have the table's columns, in its order and types. */
  public void insert(Dataset<Row> rows) {
    if (options.isCommittedIn(start)) {
      return;
    }
    WritePlan plan = WritePlan.of(version);
    String deleteWhen = options.deleteWhen();
    Dataset<Row> marked = GeneratedValues.of(rows, version, omitted, deleteWhen);
    if (deleteWhen != null) {
      plan = plan.withDeletes();
      marked = ChangeFeed.markDeletes(marked, deleteWhen, version);
    }
    Dataset<Row> checked =
        overwrite instanceof Overwrite.Where where
            ? where.condition().enforcedOn(marked, version)
            : marked;
    commit(LoadJob.write(plan, checked, marked.schema()));
  }

  @Override
  public InsertableRelation toInsertableRelation() {
    return (rows, ignored) -> insert(rows);
  }

  /** Spark has no V1 form of a dynamic overwrite, so one comes here if the extension is not on. */
  @Override
  public BatchWrite toBatch() {
    if (options.deleteWhen() != null || hasGeneratedColumns()) {
      throw new IllegalArgumentException(
          "A dynamic overwrite with %s needs spark.sql.extensions=dev.winnow.spark.WinnowExtensions"
              .formatted(options.deleteWhen() != null ? "delete_when" : "generated columns"));
    }
    return new RowWrite(WritePlan.of(version), SparkTypes.toSpark(version), this::commit);
  }

  @Override
  public StreamingWrite toStreaming() {
    return SinkStrategy.MARK;
  }

  /** Applies only to {@link #toBatch}: each bucket, or else each partition, goes to one task. */
  @Override
  public Distribution requiredDistribution() {
    Stream<Integer> ids =
        version.layout().distributionKey().isEmpty()
            ? version.metadata().spec().identitySourceIds().stream()
            : version.layout().distributionKey().stream().map(Term.Column::fieldId);
    Expression[] columns =
        ids.map(id -> SqlText.column(version.schema(), id))
            .map(Expressions::column)
            .toArray(Expression[]::new);
    // Spark looks for these columns in a stream too, which may leave generated ones out.
    return columns.length == 0 || hasGeneratedColumns()
        ? Distributions.unspecified()
        : Distributions.clustered(columns);
  }

  @Override
  public int requiredNumPartitions() {
    return version.layout().distributionKey().isEmpty() || hasGeneratedColumns()
        ? 0
        : version.layout().bucketCount();
  }

  private boolean hasGeneratedColumns() {
    return !GeneratedColumn.of(version).isEmpty();
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return new SortOrder[0];
  }

  private void commit(List<DataFile> files) {
    TableCommit commit =
        new TableCommit(table, start)
            .evolvingTo(version)
            .checkingKeysWith(KeyTasks.of(table))
            .buildingRunsWith(RunJob.ENGINE);
    if (overwrite == Overwrite.Fixed.WRITTEN_PARTITIONS) {
      List<DataFile> data =
          files.stream().filter(file -> !Tombstones.holds(version, file.location())).toList();
      commit.overwriting(
          at -> RowDeletion.REMOVALS.inPartitionsOf(at, version.metadata().spec(), data));
    } else if (overwrite != Overwrite.Fixed.NOTHING) {
      commit.overwriting(at -> RowDeletion.REMOVALS.matching(at, overwritten));
    }
    if (options.transaction() != null) {
      commit.once(options.transaction());
    }
    if (options.userMetadata() != null) {
      commit.describedAs(options.userMetadata());
    }
    commit.commit(files);
    AutoCompact.after(table, version);
  }

  @Override
  public String description() {
    return "Winnow " + table.location();
  }

  @Override
  public String toString() {
    return description();
  }
}
