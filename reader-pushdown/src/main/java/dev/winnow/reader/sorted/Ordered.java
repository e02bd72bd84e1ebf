package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RowSorter;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.rows.FileScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Interleaves the rows that several runs and files have for one stretch of an index, and returns
 * the first ones. It holds them all, so the planner bounds their number.
 */
record Ordered(RowSource source, List<Term.Column> columns, Ordering ordering)
    implements RowSource {
  @Override
  public BatchReader open(ScanCounters counters) {
    StructVector rows = readAll(counters);
    int[] sorted = rows.size() == 0 ? new int[0] : RowSorter.order(keys(rows), rows.size());
    int count = (int) Math.min(ordering.limit(), sorted.length);
    Iterator<Integer> starts =
        IntStream.iterate(0, start -> start < count, start -> start + FileScan.BATCH_ROWS)
            .iterator();
    return BatchReader.of(
        () -> {
          if (!starts.hasNext()) {
            return null;
          }
          int start = starts.next();
          int[] batch =
              Arrays.copyOfRange(sorted, start, Math.min(count, start + FileScan.BATCH_ROWS));
          return new Batch(batch.length, rows.take(batch, batch.length).fields());
        },
        () -> {});
  }

  private StructVector readAll(ScanCounters counters) {
    List<VectorBuilder> all =
        columns.stream().map(column -> VectorBuilder.of(column.type())).toList();
    int size = 0;
    try (BatchReader reader = source.open(counters)) {
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        size += batch.size();
        for (int column = 0; column < all.size(); column++) {
          all.get(column).appendRows(batch.vectors().get(column), 0, batch.size());
        }
      }
    }
    return new StructVector(size, null, all.stream().map(VectorBuilder::build).toList());
  }

  private List<SortVector> keys(StructVector rows) {
    Map<Integer, Vector> fields = new HashMap<>();
    addFields(columns.stream().map(Term.Column::field).toList(), rows, fields);
    List<SortVector> keys = new ArrayList<>();
    for (Ordering.Key key : ordering.keys()) {
      List<Vector> inputs =
          key.term().inputs().stream()
              .map(input -> Objects.requireNonNull(fields.get(input.fieldId())))
              .toList();
      Vector values =
          key.term() instanceof Term.Expression expression
              ? expression.evaluator().evaluate(inputs).flatten()
              : inputs.get(0);
      if (key.nullsFirst() == key.descending()) {
        keys.add(
            new SortVector(
                longs(values.size(), null, row -> values.isNull(row) ? 1 : 0), key.nullsFirst()));
      }
      keys.add(
          new SortVector(
              SortableDouble.holds(key.term().type()) ? withOneZero((LongVector) values) : values,
              key.descending()));
    }
    return keys;
  }

  private static void addFields(
      List<Types.NestedField> fields, StructVector rows, Map<Integer, Vector> byId) {
    for (int i = 0; i < fields.size(); i++) {
      byId.put(fields.get(i).fieldId(), rows.fields().get(i));
      if (fields.get(i).type().isStructType()) {
        addFields(
            fields.get(i).type().asStructType().fields(),
            (StructVector) rows.fields().get(i),
            byId);
      }
    }
  }

  private static Vector withOneZero(LongVector floats) {
    long[] values = floats.values();
    return longs(
        floats.size(),
        floats.nulls(),
        row -> values[row] == SortableDouble.NEGATIVE_ZERO ? SortableDouble.ZERO : values[row]);
  }

  private static Vector longs(int size, boolean @Nullable [] nulls, IntToLongFunction value) {
    return new LongVector(size, nulls, IntStream.range(0, size).mapToLong(value).toArray());
  }
}
