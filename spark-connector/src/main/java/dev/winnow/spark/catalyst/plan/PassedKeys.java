package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.catalyst.join.ScanColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The keys of joins further up, on their way down to the scans whose other rows those joins drop.
 *
 * @param <T> the keys' values, or while planning a guess at their number
 */
record PassedKeys<T>(List<Entry<T>> entries) {
  record Entry<T>(Expression column, T keys) {}

  static <T> PassedKeys<T> none() {
    return new PassedKeys<>(List.of());
  }

  PassedKeys<T> and(Expression column, T keys) {
    return new PassedKeys<>(
        Stream.concat(entries.stream(), Stream.of(new Entry<>(column, keys))).toList());
  }

  /** For an operator's input, given where each column comes from: null if no key may pass. */
  PassedKeys<T> below(Function<Expression, @Nullable Expression> source) {
    List<Entry<T>> passed = new ArrayList<>();
    for (Entry<T> entry : entries) {
      Expression column = source.apply(entry.column());
      if (column != null) {
        passed.add(new Entry<>(column, entry.keys()));
      }
    }
    return new PassedKeys<>(passed);
  }

  /** Those that a scan can test, with the keys of one column merged. */
  Map<Term.Column, T> of(WinnowScanExec scan, BinaryOperator<T> both) {
    Map<Term.Column, T> byColumn = new LinkedHashMap<>();
    if (!entries.isEmpty()
        && !scan.source().scan().query().hasLimit()
        && !scan.source().scan().isOrdered()) {
      ScanColumns columns = new ScanColumns(scan);
      for (Entry<T> entry : entries) {
        Term.Column column = columns.column(entry.column());
        if (column != null) {
          byColumn.merge(column, entry.keys(), both);
        }
      }
    }
    return byColumn;
  }
}
