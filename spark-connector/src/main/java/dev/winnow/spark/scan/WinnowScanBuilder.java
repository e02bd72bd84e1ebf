package dev.winnow.spark.scan;

import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.SortKey;
import dev.winnow.spark.catalyst.filter.FilterPushdown;
import dev.winnow.spark.catalyst.plan.ScanStrategy;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Gathers the filters, columns, order and limit that Spark pushes into a read of one snapshot. */
public final class WinnowScanBuilder extends FilterPushdown
    implements SupportsPushDownRequiredColumns, SupportsPushDownLimit, SupportsPushDownTopN {
  private final String tableName;
  private final TableVersion version;
  private final WinnowScan.Streams streams;
  private StructType columns;
  private UnaryOperator<Query> limit = UnaryOperator.identity();

  /** For a read that cannot be a stream. */
  public WinnowScanBuilder(String tableName, TableVersion version) {
    this(
        tableName,
        version,
        (scan, checkpoint) -> {
          throw new UnsupportedOperationException(tableName + " cannot be streamed here");
        });
  }

  public WinnowScanBuilder(String tableName, TableVersion version, WinnowScan.Streams streams) {
    super(RowColumn.addedTo(version.schema()));
    this.tableName = tableName;
    this.version = version;
    this.streams = streams;
    this.columns = SparkTypes.toSpark(version);
    ScanStrategy.install();
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = required;
  }

  @Override
  public boolean pushLimit(int rows) {
    limit = query -> query.withLimit(rows);
    return true;
  }

  @Override
  public boolean pushTopN(SortOrder[] orders, int rows) {
    List<SortKey> keys = new ArrayList<>();
    for (SortOrder order : orders) {
      Term.Column column =
          order.expression() instanceof NamedReference name ? orderedColumn(name) : null;
      if (column == null || rows > Query.MAX_TOP_ROWS) {
        return false;
      }
      boolean isDescending = order.direction() == SortDirection.DESCENDING;
      keys.add(new SortKey(column, isDescending, order.nullOrdering() == NullOrdering.NULLS_FIRST));
    }
    limit = query -> query.withTopN(List.copyOf(keys), rows);
    return true;
  }

  /** Each split keeps to the limit on its own. */
  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public WinnowScan build() {
    List<Term.Column> read =
        SparkTypes.project(RowColumn.addedTo(version.schema()), columns).columns().stream()
            .map(Term.Column::new)
            .toList();
    Query query = limit.apply(new Query(read, filter()));
    return new WinnowScan(tableName, version, conditions(), columns, query, streams);
  }

  private Term.@Nullable Column orderedColumn(NamedReference name) {
    Type type = version.schema().asStruct();
    Types.NestedField field = null;
    for (String part : name.fieldNames()) {
      field = type.isStructType() ? type.asStructType().field(part) : null;
      if (field == null) {
        return null;
      }
      type = field.type();
    }
    return field != null
            && SparkValues.isOrdered(SparkTypes.toSpark(field, version.metadata().properties()))
        ? Term.Column.of(version.schema(), field.fieldId())
        : null;
  }
}
