package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.vector.RowAppender;
import dev.winnow.spark.vector.SparkValues;
import java.io.Serializable;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.types.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Computes an expression on vectors with Spark's own code, so values and errors are Spark's. */
final class SparkEvaluator implements Term.Evaluator {
  private static final long serialVersionUID = 1L;

  /** Interpreting this many rows costs about as much as one run of the Java compiler. */
  private static final int ROWS_BEFORE_COMPILING = 20_000;

  private final Expression bound;
  private final List<DataType> inputTypes;
  private final Type resultType;
  private final transient @Nullable Kernel kernel;

  /** Spark's expressions keep state between rows, so each thread borrows a copy of its own. */
  private final transient Queue<Worker> idle = new ConcurrentLinkedQueue<>();

  SparkEvaluator(Expression bound, List<DataType> inputTypes, Type resultType) {
    this.bound = bound;
    this.inputTypes = inputTypes;
    this.resultType = resultType;
    this.kernel = Kernel.of(bound);
  }

  Expression bound() {
    return bound;
  }

  /** One that has evaluated nothing yet. */
  SparkEvaluator copy() {
    return new SparkEvaluator(bound, inputTypes, resultType);
  }

  private Object readResolve() {
    return copy();
  }

  @Override
  public Vector evaluate(List<Vector> inputs) {
    if (kernel == null) {
      return evaluateRows(inputs);
    }
    try {
      return kernel.apply(inputs).toVector(ValueKind.of(resultType));
    } catch (ArithmeticException mayOverflow) {
      return evaluateRows(inputs);
    }
  }

  private Vector evaluateRows(List<Vector> inputs) {
    Worker worker = idle.poll();
    if (worker == null) {
      worker = new Worker();
    }
    try {
      return worker.evaluate(inputs);
    } finally {
      idle.add(worker);
    }
  }

  private final class Worker {
    private final Expression expression =
        (Expression) SerializationUtils.clone((Serializable) bound);
    private long rowsSeen;
    private @Nullable CompiledExpression compiled;

    Vector evaluate(List<Vector> inputs) {
      int size = inputs.get(0).size();
      VectorBuilder results = VectorBuilder.of(resultType);
      results.reserve(size);
      RowAppender appender = new RowAppender(expression.dataType(), results);
      rowsSeen += size;
      if (compiled == null && rowsSeen > ROWS_BEFORE_COMPILING) {
        compiled = new CompiledExpression(expression, inputTypes);
      }
      if (compiled != null) {
        compiled.evaluate(inputs, appender);
        return results.build();
      }
      InternalRow result = new GenericInternalRow(1);
      for (int row = 0; row < size; row++) {
        result.update(0, expression.eval(SparkValues.row(inputs, row, inputTypes)));
        appender.append(result, 0);
      }
      return results.build();
    }
  }
}
