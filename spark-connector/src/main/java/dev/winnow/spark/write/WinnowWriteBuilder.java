package dev.winnow.spark.write;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.stream.UpdatesByKey;
import dev.winnow.spark.catalyst.write.RowCondition;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;

/** Works out, from the statement and its options, which rows a write replaces. */
public final class WinnowWriteBuilder
    implements SupportsOverwriteV2, SupportsDynamicOverwrite, UpdatesByKey {
  private final StoredTable table;
  private final TableVersion version;
  private final WriteOptions options;
  private TableVersion start;
  private Set<String> omitted = Set.of();
  private Overwrite overwrite = Overwrite.Fixed.NOTHING;

  /** Starts a write of rows that have the columns of the given version. */
  public WinnowWriteBuilder(StoredTable table, TableVersion version, WriteOptions options) {
    this.table = table;
    this.version = version;
    this.start = version;
    this.options = options;
  }

  public WinnowWriteBuilder(StoredTable table, TableVersion version, LogicalWriteInfo info) {
    this(table, version, WriteOptions.of(info.options().asCaseSensitiveMap()));
  }

  /** Says that the version is not stored: its schema is committed on this base, with the rows. */
  public WinnowWriteBuilder evolvedFrom(TableVersion base) {
    start = base;
    return this;
  }

  /** Names the generated columns in which a null asks for the value to be computed. */
  public WinnowWriteBuilder omitting(Set<String> columns) {
    omitted = columns;
    return this;
  }

  /** Every overwrite mode of a DataFrame arrives here, whatever its options name. */
  @Override
  public WinnowWriteBuilder truncate() {
    String replaceWhere = options.replaceWhere();
    if (replaceWhere != null) {
      overwrite = new Overwrite.Where(RowCondition.parse(replaceWhere));
    } else {
      overwrite =
          options.isDynamic() ? Overwrite.Fixed.WRITTEN_PARTITIONS : Overwrite.Fixed.EVERYTHING;
    }
    return this;
  }

  @Override
  public boolean canOverwrite(Predicate[] predicates) {
    return RowCondition.canExpress(predicates);
  }

  @Override
  public WinnowWriteBuilder overwrite(Predicate[] predicates) {
    return overwrite(RowCondition.of(predicates));
  }

  public WinnowWriteBuilder overwrite(RowCondition condition) {
    boolean isDynamic = Boolean.TRUE.equals(options.dynamicOverwrite());
    if (options.replaceWhere() != null
        || (isDynamic && !partitionColumns().containsAll(condition.columns(version)))) {
      throw new IllegalArgumentException(
          "The statement overwrites the rows where %s, and the option %s names others; leave one out"
              .formatted(
                  condition, isDynamic ? WriteOptions.OVERWRITE_MODE : WriteOptions.REPLACE_WHERE));
    }
    overwrite = isDynamic ? Overwrite.Fixed.WRITTEN_PARTITIONS : new Overwrite.Where(condition);
    return this;
  }

  @Override
  public WinnowWriteBuilder overwriteDynamicPartitions() {
    if (options.replaceWhere() != null || Boolean.FALSE.equals(options.dynamicOverwrite())) {
      throw new IllegalArgumentException(
          "The statement overwrites partitions dynamically, and the option %s says otherwise; leave it out, or set spark.sql.sources.partitionOverwriteMode to static"
              .formatted(
                  options.replaceWhere() != null
                      ? WriteOptions.REPLACE_WHERE
                      : WriteOptions.OVERWRITE_MODE));
    }
    overwrite = Overwrite.Fixed.WRITTEN_PARTITIONS;
    return this;
  }

  @Override
  public WinnowWrite build() {
    return new WinnowWrite(table, start, version, options, overwrite, omitted);
  }

  private Set<String> partitionColumns() {
    return version.metadata().spec().identitySourceIds().stream()
        .map(version.schema()::findColumnName)
        .collect(Collectors.toSet());
  }
}
