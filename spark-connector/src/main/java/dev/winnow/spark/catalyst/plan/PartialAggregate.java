package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Aggregation.Call;
import dev.winnow.reader.query.Aggregation.Function;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.plan.AggregateBuffers.Field;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevSamp;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.VariancePop;
import org.apache.spark.sql.catalyst.expressions.aggregate.VarianceSamp;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Translates the partial phase of an aggregation into the reader's calls. */
final class PartialAggregate {
  private static final Literal ONE = new Literal(1, DataTypes.IntegerType);
  private static final Set<Class<?>> VARIANCES =
      Set.of(StddevPop.class, StddevSamp.class, VariancePop.class, VarianceSamp.class);

  private final ScanInput input;
  private final List<Term> keys = new ArrayList<>();
  private final List<Call> calls = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();

  PartialAggregate(ScanInput input) {
    this.input = input;
  }

  /** A scan with the phase's output, or null if the reader cannot compute it. */
  @Nullable WinnowScanExec replace(BaseAggregateExec phase) {
    for (NamedExpression key : asJava(phase.groupingExpressions())) {
      Term term =
          SparkValues.isOrdered(((Expression) key).dataType()) ? term((Expression) key) : null;
      if (term == null) {
        return null;
      }
      fields.add(new AggregateBuffers.Same(keys.size()));
      keys.add(term);
    }
    for (AggregateExpression aggregate : asJava(phase.aggregateExpressions())) {
      if (!add(aggregate)) {
        return null;
      }
    }
    Seq<Attribute> output = ((SparkPlan) phase).output();
    if (fields.isEmpty() || output.size() != fields.size()) {
      return null;
    }
    WinnowScan scan = input.scan();
    Query query =
        scan.query().withAggregation(new Aggregation(List.copyOf(keys), List.copyOf(calls)));
    AggregateBuffers buffers = new AggregateBuffers(List.copyOf(fields));
    return new WinnowScanExec(output, new ScanSource(scan.with(query), buffers, false));
  }

  private boolean add(AggregateExpression aggregate) {
    AggregateFunction function = aggregate.aggregateFunction();
    if (function.children().size() != 1) {
      return false;
    }
    Expression argument = function.children().head();
    if (aggregate.filter().isDefined()) {
      argument = new If(aggregate.filter().get(), argument, new Literal(null, argument.dataType()));
    }
    if (function instanceof Count
        && argument instanceof Literal constant
        && constant.value() != null) {
      return addSame(new Call(Function.COUNT, null));
    }
    if (function instanceof Sum
        && argument.equals(ONE)
        && function.aggBufferAttributes().size() == 1) {
      return fields.add(new AggregateBuffers.NullIfZero(column(new Call(Function.COUNT, null))));
    }
    Term term = term(argument);
    if (term == null) {
      return false;
    } else if (function instanceof Count) {
      return addSame(new Call(Function.COUNT, term));
    } else if (function instanceof Min || function instanceof Max) {
      return SparkValues.isOrdered(argument.dataType())
          && addSame(new Call(function instanceof Min ? Function.MIN : Function.MAX, term));
    } else if (VARIANCES.contains(function.getClass())) {
      Call moments = new Call(Function.MOMENTS, term);
      for (int field = 0; field < function.aggBufferAttributes().size(); field++) {
        fields.add(new AggregateBuffers.Part(column(moments), field));
      }
      return moments.isSupported();
    }
    Call sum = new Call(Function.SUM, term);
    if (!(argument.dataType() instanceof NumericType) || !sum.isSupported()) {
      return false;
    } else if (function instanceof Average average) {
      fields.add(new AggregateBuffers.Total(column(sum), average.sumDataType(), true, false));
      return addSame(new Call(Function.COUNT, term));
    }
    return function instanceof Sum total && addSum(total, sum);
  }

  private boolean addSum(Sum function, Call sum) {
    var mode = function.evalContext().evalMode();
    boolean tracksEmptiness = function.aggBufferAttributes().size() == 2;
    if (mode.equals(EvalMode.TRY()) && function.dataType() instanceof LongType) {
      return false;
    }
    fields.add(
        new AggregateBuffers.Total(
            column(sum), function.dataType(), tracksEmptiness, mode.equals(EvalMode.ANSI())));
    if (tracksEmptiness) {
      fields.add(new AggregateBuffers.IsEmpty(column(sum)));
    }
    return true;
  }

  private boolean addSame(Call call) {
    fields.add(new AggregateBuffers.Same(column(call)));
    return call.isSupported();
  }

  /** Where the reader's result holds a call, which it computes once however often it is needed. */
  private int column(Call call) {
    if (!calls.contains(call)) {
      calls.add(call);
    }
    return keys.size() + calls.indexOf(call);
  }

  private @Nullable Term term(Expression expression) {
    return input.terms().of(Terms.withoutWidening(input.inline(expression)));
  }
}
