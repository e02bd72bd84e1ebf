package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.vector.Vector;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.vector.BatchView;
import dev.winnow.spark.vector.RowAppender;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateSub;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * An expression as generated code, for one thread. Its constants are passed in as data, so that
 * Spark's cache of compiled classes serves a query that differs only in them.
 */
final class CompiledExpression {
  private final List<DataType> inputTypes;
  private final List<Object> constants = new ArrayList<>();
  private final MutableProjection projection;
  private final JoinedRow input = new JoinedRow();
  private final @Nullable BatchView view;

  CompiledExpression(Expression bound, List<DataType> inputTypes) {
    this.inputTypes = inputTypes;
    this.projection = MutableProjection.create(Seqs.of(List.of(withoutConstants(bound))));
    projection.target(new SpecificInternalRow(Seqs.of(List.of(bound.dataType()))));
    projection.initialize(0);
    input.withRight(new GenericInternalRow(constants.toArray()));
    // Spark's views of nested columns lack some getters that its interpreted functions call.
    boolean isFlat = inputTypes.stream().allMatch(AtomicType.class::isInstance);
    this.view =
        isFlat || !bound.exists(CodegenFallback.class::isInstance)
            ? new BatchView(inputTypes)
            : null;
  }

  void evaluate(List<Vector> inputs, RowAppender results) {
    int size = inputs.get(0).size();
    ColumnarBatch batch = view == null ? null : view.show(inputs, size);
    for (int row = 0; row < size; row++) {
      input.withLeft(batch == null ? SparkValues.row(inputs, row, inputTypes) : batch.getRow(row));
      results.append(projection.apply(constants.isEmpty() ? input.getLeft() : input), 0);
    }
  }

  /** Only operators give up their constants: a function may need to know them when compiled. */
  private Expression withoutConstants(Expression expression) {
    boolean isOperator =
        expression instanceof BinaryComparison
            || expression instanceof BinaryArithmetic
            || expression instanceof DateAdd
            || expression instanceof DateSub;
    return expression.mapChildren(
        child -> {
          if (isOperator && child instanceof Literal literal && literal.value() instanceof Number) {
            constants.add(literal.value());
            int ordinal = inputTypes.size() + constants.size() - 1;
            return new BoundReference(ordinal, literal.dataType(), false);
          }
          return withoutConstants(child);
        });
  }
}
