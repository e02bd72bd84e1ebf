package dev.winnow.spark.history;

import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.prune.FilterText;
import dev.winnow.spark.metadata.MetadataTable;
import dev.winnow.writer.history.Check;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.ScanUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A row for each recent scan of this application, and one for each shape that others saved. */
public final class HistoryTable implements MetadataTable.Kind {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          """
          started_at TIMESTAMP_LTZ, filter STRING, filter_columns ARRAY<STRING>,
          join_columns ARRAY<STRING>, group_columns ARRAY<STRING>, order_columns ARRAY<STRING>,
          rows_read BIGINT, rows_returned BIGINT, duration_ms DOUBLE, runs BIGINT, source STRING
          """);

  @Override
  public StructType schema(TableVersion table) {
    return SCHEMA;
  }

  @Override
  public List<InternalRow> rows(TableVersion table) {
    Schema schema = table.schema();
    IntFunction<String> names =
        id -> Objects.requireNonNullElse(schema.findColumnName(id), "#" + id);
    List<InternalRow> rows = new ArrayList<>();
    for (Runs runs : QueryHistory.savedByOthers(table)) {
      Check filter = runs.shape().filter();
      Stream<Integer> fields = filter.leaves().flatMap(leaf -> leaf.fields().stream());
      rows.add(row(runs, filter.describe(names), fields, "folder", names));
    }
    for (RecordedScan scan : QueryHistory.scans(table)) {
      Demand demand = scan.demand();
      Stream<Integer> fields = demand.filterColumns().map(Term.Column::fieldId);
      rows.add(
          row(scan.shaped(leaf -> 0), FilterText.of(demand.filter()), fields, "memory", names));
    }
    return rows;
  }

  private static InternalRow row(
      Runs runs, String filter, Stream<Integer> tested, String source, IntFunction<String> names) {
    ScanUse use = runs.shape().use();
    return new GenericInternalRow(
        new Object[] {
          TimeUnit.MILLISECONDS.toMicros(runs.lastMillis()),
          filter.equals("true") ? null : UTF8String.fromString(filter),
          array(tested.distinct().map(names::apply)),
          array(use.joinColumns().map(names::apply)),
          array(use.groupColumns().map(names::apply)),
          array(use.order().stream().map(order -> names.apply(order.column()))),
          runs.rowsRead() / runs.count(),
          runs.rowsReturned() / runs.count(),
          runs.micros() / 1e3 / runs.count(),
          runs.count(),
          UTF8String.fromString(source)
        });
  }

  private static GenericArrayData array(Stream<String> names) {
    return new GenericArrayData(names.map(UTF8String::fromString).toArray());
  }
}
