package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.join.Plans;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** A join on equal keys of rows in memory, computed by Spark's own expression code. */
record EquiJoin(
    JoinType type,
    Seq<Expression> leftKeys,
    Seq<Expression> rightKeys,
    Option<Expression> condition) {
  /** Null for a hinted join, one of a rarer type, or keys whose equal values differ in bytes. */
  static @Nullable EquiJoin of(Join join) {
    JoinType type = join.joinType();
    boolean isCommon =
        type instanceof InnerLike
            || List.of(
                    LeftOuter$.MODULE$, RightOuter$.MODULE$, LeftSemi$.MODULE$, LeftAnti$.MODULE$)
                .contains(type);
    if (!isCommon || !join.hint().isEmpty() || !join.expressions().forall(BuiltIns::isPure)) {
      return null;
    }
    var parts = ExtractEquiJoinKeys.unapply(join);
    return parts.isDefined()
            && parts.get()._2().forall(key -> SparkValues.isOrdered(key.dataType()))
        ? new EquiJoin(type, parts.get()._2(), parts.get()._3(), parts.get()._4())
        : null;
  }

  Seq<Expression> keys(int side) {
    return side == Plans.LEFT ? leftKeys : rightKeys;
  }

  /** Some rows of one side, with the attributes that name their fields. */
  record Side(List<InternalRow> rows, Seq<Attribute> columns) {}

  /** The rows that go in and come out stay valid. */
  List<InternalRow> apply(Side left, Side right) {
    boolean streamsLeft =
        type instanceof InnerLike
            ? left.rows().size() >= right.rows().size()
            : type != RightOuter$.MODULE$;
    Side streamed = streamsLeft ? left : right;
    Side built = streamsLeft ? right : left;
    Map<UnsafeRow, List<InternalRow>> table =
        RowsByKey.of(built.rows(), streamsLeft ? rightKeys : leftKeys, built.columns());
    // A key with a null equals none. Spark has rewritten those of a null-safe join to have none.
    table.keySet().removeIf(UnsafeRow::anyNull);
    UnsafeProjection keyOf =
        DriverStep.projection(streamsLeft ? leftKeys : rightKeys, streamed.columns());
    BasePredicate test = test(left, right);
    BinaryOperator<InternalRow> pair =
        (row, other) -> streamsLeft ? new JoinedRow(row, other) : new JoinedRow(other, row);
    InternalRow nulls = new GenericInternalRow(built.columns().size());
    boolean onlyTests = Plans.onlyTestsLeft(type);
    boolean keepsUnmatched = !Plans.dropsUnmatched(type, streamsLeft ? Plans.LEFT : Plans.RIGHT);
    DriverBudget budget = new DriverBudget();
    List<InternalRow> joined = new ArrayList<>();
    for (InternalRow row : streamed.rows()) {
      boolean isMatched = false;
      for (InternalRow other : table.getOrDefault(keyOf.apply(row), List.of())) {
        budget.spendRows(1);
        InternalRow both = pair.apply(row, other);
        if (test.eval(both)) {
          isMatched = true;
          if (onlyTests) {
            break;
          }
          joined.add(both);
        }
      }
      if (onlyTests && isMatched != keepsUnmatched) {
        joined.add(row);
      } else if (keepsUnmatched && !isMatched) {
        joined.add(pair.apply(row, nulls));
      }
    }
    return joined;
  }

  private BasePredicate test(Side left, Side right) {
    List<Attribute> columns = new ArrayList<>(asJava(left.columns()));
    columns.addAll(asJava(right.columns()));
    BasePredicate test =
        condition.isEmpty()
            ? Predicate$.MODULE$.createInterpreted(Literal.TrueLiteral())
            : Predicate$.MODULE$.create(condition.get(), Seqs.of(columns));
    test.initialize(0);
    return test;
  }

  @Override
  public String toString() {
    return type
        + " "
        + leftKeys.mkString("[", ", ", "]")
        + " = "
        + rightKeys.mkString("[", ", ", "]")
        + (condition.isEmpty() ? "" : " AND " + condition.get());
  }
}
