package dev.winnow.spark.catalyst.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.collection.immutable.Seq;

/** Sorts rows in memory into lists, by the bytes of their keys. */
final class RowsByKey {
  private RowsByKey() {}

  /** The keys come in the order of their first rows. */
  static Map<UnsafeRow, List<InternalRow>> of(
      List<InternalRow> rows, Seq<Expression> keys, Seq<Attribute> input) {
    UnsafeProjection keyOf = DriverStep.projection(keys, input);
    DriverBudget budget = new DriverBudget();
    Map<UnsafeRow, List<InternalRow>> lists = new LinkedHashMap<>();
    for (InternalRow row : rows) {
      UnsafeRow key = keyOf.apply(row);
      List<InternalRow> list = lists.get(key);
      if (list == null) {
        list = new ArrayList<>(1);
        lists.put(budget.copy(key), list);
      }
      list.add(row);
    }
    return lists;
  }
}
