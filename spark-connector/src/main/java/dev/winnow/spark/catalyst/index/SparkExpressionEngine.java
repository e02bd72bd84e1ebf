package dev.winnow.spark.catalyst.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.ExpressionEngine;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.filter.MonotonicFunction;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Puts a stored expression through Spark's analyzer and optimizer, as a query's would go. */
public final class SparkExpressionEngine implements ExpressionEngine {
  private static final long BOUND_BYTES = 8 << 10;

  private record Key(
      String sql, Map<String, String> settings, Types.StructType fields, StructType types) {}

  private record DerivationKey(Key expression) {}

  @Override
  public List<Term> bind(StoredTerm stored, Schema schema, Map<String, String> properties) {
    String sql = StoredTerms.sql(stored, schema);
    StructType types = SparkTypes.toSpark(schema.asStruct(), properties);
    return SharedCache.get(
        new Key(sql, stored.settings(), schema.asStruct(), types),
        () -> {
          try {
            return terms(sql, stored.settings(), schema, types);
          } catch (Exception e) {
            // A change of the schema may have left it without meaning; that must fail no query.
            return List.of();
          }
        },
        terms -> BOUND_BYTES);
  }

  @Override
  public @Nullable Derivation derive(StoredTerm stored, Term.Column column, TableVersion table) {
    Schema schema = table.schema();
    StructType types = SparkTypes.toSpark(table);
    DataType type = types.apply(column.name()).dataType();
    DataType atomic = type instanceof ArrayType array ? array.elementType() : type;
    if (!SparkValues.isOrdered(atomic)) {
      return null;
    }
    String sql = StoredTerms.cast(StoredTerms.sql(stored, schema), type);
    return SharedCache.get(
            new DerivationKey(new Key(sql, stored.settings(), schema.asStruct(), types)),
            () -> derive(sql, stored.settings(), schema, types),
            found -> BOUND_BYTES)
        .orElse(null);
  }

  private static Optional<Derivation> derive(
      String sql, Map<String, String> settings, Schema schema, StructType types) {
    try {
      Expression value = Terms.withoutWidening(optimized(sql, settings, types).get(0));
      return Optional.of(
          new Derivation(
              term(value, sql, settings, schema),
              inputs -> MonotonicFunction.resultsOf(value, inputs)));
    } catch (Exception e) {
      // A constant is no term, and without a Spark session nothing is; neither may fail a query.
      return Optional.empty();
    }
  }

  /** The terms to index for an expression. Throws an error that says why there are none. */
  static List<Term> terms(
      String sql, Map<String, String> settings, Schema schema, StructType types) {
    return optimized(sql, settings, types).stream()
        .map(value -> term(value, sql, settings, schema))
        .toList();
  }

  private static Term term(
      Expression value, String sql, Map<String, String> settings, Schema schema) {
    Term term =
        SQLConf.withExistingConf(
            StoredTerms.confOf(settings), () -> new Terms(schema).lasting(value));
    if (term == null) {
      throw notIndexable(sql);
    }
    return under(settings, term);
  }

  private static List<Expression> optimized(
      String sql, Map<String, String> settings, StructType types) {
    return SQLConf.withExistingConf(
        StoredTerms.confOf(settings),
        () -> {
          Dataset<Row> table = Relations.unknownRows(types);
          Dataset<Row> values = table.select(parsed(sql));
          if (values.schema().apply(0).dataType() instanceof MapType) {
            values =
                table.select(parsed("map_keys(" + sql + ")"), parsed("map_values(" + sql + ")"));
          }
          LogicalPlan analysed = values.queryExecution().analyzed();
          if (analysed.expressions().exists(value -> Surroundings.matterTo(sql, value))) {
            throw new IllegalArgumentException(
                sql + " depends on when or where it runs; index its columns instead");
          }
          // The optimizer would hide a function of the user's, which may be replaced at any time.
          if (analysed.containsPattern(TreePattern.SQL_SCALAR_FUNCTION())
              || !(values.queryExecution().optimizedPlan() instanceof Project project)
              || project.child().children().nonEmpty()) {
            throw notIndexable(sql);
          }
          return CollectionConverters.asJava(project.projectList()).stream()
              .map(named -> named instanceof Alias alias ? alias.child() : (Expression) named)
              .map(value -> asScanned(value, project.child()))
              .toList();
        });
  }

  /**
   * A DataFrame would parse the text under the session's settings, which decide what a cast does.
   */
  private static Column parsed(String sql) {
    return ExpressionUtils.column(new CatalystSqlParser().parseExpression(sql));
  }

  /** With each column as a scan's filter has it: named in its own letter case, and CHAR padded. */
  private static Expression asScanned(Expression value, LogicalPlan table) {
    if (!(value instanceof Attribute typed)) {
      return value.mapChildren(child -> asScanned(child, table));
    }
    return StoredTerms.padded(
        table.output().find(each -> each.exprId().equals(typed.exprId())).get());
  }

  /** The term, computed under its own settings whichever session writes. */
  private static Term under(Map<String, String> settings, Term term) {
    if (!(term instanceof Term.Expression expression)) {
      return term;
    }
    Term.Evaluator inner = expression.evaluator();
    Term.Evaluator evaluator =
        inputs ->
            SQLConf.withExistingConf(StoredTerms.confOf(settings), () -> inner.evaluate(inputs));
    return new Term.Expression(
        expression.identity(),
        expression.name(),
        expression.inputs(),
        expression.type(),
        evaluator);
  }

  private static IllegalArgumentException notIndexable(String sql) {
    return new IllegalArgumentException(
        sql
            + " cannot be indexed; use a column, or a deterministic expression of one row's columns that calls built-in functions only and gives an atomic value or an array of them");
  }
}
