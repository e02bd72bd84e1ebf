package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.RowAppender;
import dev.winnow.spark.vector.SparkValues;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Awkward rows, both as Spark's and as vectors, and expressions over them as a scan gets them. */
final class Samples {
  private final LogicalPlan relation;
  private final List<InternalRow> rows;
  private final Schema schema;

  /** The rows of a query. */
  Samples(String query) {
    QueryExecution execution = SharedSpark.spark().sql(query).queryExecution();
    this.rows = List.of(execution.executedPlan().executeCollect());
    // Unlike a local relation, one made from an RDD is not computed away by the optimiser.
    this.relation =
        SharedSpark.spark()
            .createDataFrame(
                SharedSpark.spark().emptyDataFrame().javaRDD(), execution.analyzed().schema())
            .queryExecution()
            .analyzed();
    AtomicInteger ids = new AtomicInteger();
    this.schema = new Schema(storedType(relation.schema(), ids).asStructType().fields());
  }

  private static Type storedType(DataType type, AtomicInteger ids) {
    if (type instanceof StructType struct) {
      return Types.StructType.of(
          Arrays.stream(struct.fields())
              .map(
                  f ->
                      Types.NestedField.optional(
                          ids.incrementAndGet(), f.name(), storedType(f.dataType(), ids)))
              .toList());
    } else if (type instanceof ArrayType array) {
      return Types.ListType.ofOptional(ids.incrementAndGet(), storedType(array.elementType(), ids));
    } else if (type instanceof MapType map) {
      return Types.MapType.ofOptional(
          ids.incrementAndGet(),
          ids.incrementAndGet(),
          storedType(map.keyType(), ids),
          storedType(map.valueType(), ids));
    }
    return SparkTypes.storedType(type);
  }

  Schema schema() {
    return schema;
  }

  /** An expression as the optimiser leaves it. */
  Expression expression(String sql) {
    SparkSession spark = (SparkSession) SharedSpark.spark();
    LogicalPlan plan =
        org.apache.spark.sql.classic.Dataset.ofRows(spark, relation)
            .selectExpr("(" + sql + ") AS result")
            .queryExecution()
            .optimizedPlan();
    return ((Alias) plan.expressions().head()).child();
  }

  Filter filter(String predicate) {
    return new FilterTranslator(schema).translate(expression(predicate));
  }

  /** What Spark's interpreter gives for each row. */
  List<Object> expected(Expression expression) {
    var input =
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(relation.output());
    Expression bound = BindReferences.bindReference(expression, input, false);
    return rows.stream().map(bound::eval).toList();
  }

  List<Object> values(Term term, DataType type) {
    Vector values = vector(term, IntStream.range(0, rows.size()).boxed().toList());
    return IntStream.range(0, rows.size())
        .mapToObj(row -> SparkValues.get(values, row, type))
        .toList();
  }

  /** Which rows pass. A part sees only the rows that those before it left undecided. */
  List<Boolean> passes(Filter filter) {
    return IntStream.range(0, rows.size()).mapToObj(row -> passes(filter, row)).toList();
  }

  private boolean passes(Filter filter, int row) {
    if (filter instanceof Filter.Leaf leaf) {
      return leaf.test(vector(leaf.term(), List.of(row)))[0];
    }
    return filter instanceof Filter.And all
        ? all.parts().stream().allMatch(part -> passes(part, row))
        : ((Filter.Or) filter).parts().stream().anyMatch(part -> passes(part, row));
  }

  private Vector vector(Term term, List<Integer> wanted) {
    if (term instanceof Term.Expression computed) {
      return computed
          .evaluator()
          .evaluate(term.inputs().stream().map(input -> vector(input, wanted)).toList());
    }
    VectorBuilder builder = VectorBuilder.of(schema.asStruct());
    RowAppender appender = new RowAppender(relation.schema(), builder);
    wanted.forEach(row -> appender.appendStruct(rows.get(row)));
    Vector vector = builder.build();
    Type type = schema.asStruct();
    for (String name : term.name().split("\\.")) {
      Types.NestedField field = type.asStructType().field(name);
      vector = ((StructVector) vector).fields().get(type.asStructType().fields().indexOf(field));
      type = field.type();
    }
    return vector;
  }
}
