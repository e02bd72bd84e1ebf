package dev.winnow.spark.catalyst.generated;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.TimeOnlyGuard;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.catalyst.index.Surroundings;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.expressions.AesEncrypt;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.optimizer.SpecialDatetimeValues;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.GeneratedColumnAnalyzer$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A generated column's expression, analysed under the settings that were recorded with it.
 *
 * @param inputs the names of the top-level columns that it reads
 * @param bound reads them by their positions in that list, and has the expression's own type
 */
public record Formula(
    StructField column,
    String sql,
    Map<String, String> settings,
    List<String> inputs,
    Expression bound) {
  private static final Cache<TableVersion, List<Formula>> BY_VERSION =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  /** Those of a table's generated columns, in their order. */
  public static List<Formula> allOf(TableVersion table) {
    return BY_VERSION.get(
        table,
        key ->
            GeneratedColumn.of(key).stream()
                .map(column -> of(column, key.schema(), SparkTypes.toSpark(key)))
                .toList());
  }

  public static Formula of(GeneratedColumn stored, Schema schema, StructType columns) {
    return of(
        columns.apply(schema.findField(stored.fieldId()).name()),
        StoredTerms.sql(stored.expression(), schema),
        stored.expression().settings(),
        columns);
  }

  /** Throws an error that says why the expression cannot generate a column of these. */
  public static Formula of(
      StructField column, String sql, Map<String, String> settings, StructType columns) {
    LocalRelation table =
        new LocalRelation(
            Seqs.<Attribute>of(
                asJava(
                    DataTypeUtils.toAttributes(
                        CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns)
                            .asNullable()))),
            Seqs.of(List.of()),
            false,
            Option.empty());
    return SQLConf.withExistingConf(
        StoredTerms.confOf(settings),
        () -> {
          Expression value = analysed(column, sql, table);
          List<ExprId> inputs = new ArrayList<>();
          Expression bound = bind(padded(value), inputs);
          List<String> names =
              inputs.stream()
                  .map(input -> table.output().find(each -> each.exprId().equals(input)))
                  .map(found -> found.get().name())
                  .toList();
          return new Formula(column, sql, settings, names, bound);
        });
  }

  private static Expression analysed(StructField column, String sql, LocalRelation table) {
    Expression parsed = new CatalystSqlParser().parseExpression(sql);
    // This analyzer knows only Spark's built-in functions, which every session has.
    Analyzer analyzer = GeneratedColumnAnalyzer$.MODULE$;
    LogicalPlan plan =
        analyzer.execute(new Project(Seqs.of(List.of(Aliases.of(parsed, column.name()))), table));
    analyzer.checkAnalysis(plan);
    if (!(plan instanceof Project project && project.child() instanceof LocalRelation)) {
      throw refusal(column, sql, "it is not a value of one row; compute it in a view");
    }
    Expression value = ((Alias) project.projectList().head()).child();
    if (Surroundings.matterTo(sql, value)) {
      throw refusal(
          column,
          sql,
          "it depends on when or where it runs; give a plain column a DEFAULT instead");
    }
    return value;
  }

  private static Expression padded(Expression node) {
    return node instanceof AttributeReference column
        ? StoredTerms.padded(column)
        : node.mapChildren(Formula::padded);
  }

  private static Expression bind(Expression node, List<ExprId> inputs) {
    if (!(node instanceof AttributeReference column)) {
      return node.mapChildren(child -> bind(child, inputs));
    }
    if (!inputs.contains(column.exprId())) {
      inputs.add(column.exprId());
    }
    return new BoundReference(inputs.indexOf(column.exprId()), column.dataType(), true);
  }

  /**
   * Refuses what Spark checks only in CREATE TABLE, and under the session's settings.
   *
   * @param generated the names of the table's generated columns
   */
  public void requireUsable(Set<String> generated) {
    if (inputs.stream().anyMatch(generated::contains)) {
      throw refusal(column, sql, "it reads a generated column; repeat that column's expression");
    }
    if (!bound.deterministic() || bound.exists(Formula::drawsVector)) {
      throw refusal(column, sql, "it is not deterministic; compute it in the query that writes");
    }
    if (!Cast.canUpCast(bound.dataType(), type().asNullable())) {
      throw refusal(
          column,
          sql,
          "it is %s, not %s; add a CAST".formatted(bound.dataType().sql(), type().sql()));
    }
  }

  /** Spark calls aes_encrypt deterministic, although it draws the vector that it is not given. */
  private static boolean drawsVector(Expression node) {
    return node instanceof AesEncrypt call
        && !(call.mode().foldable()
            && String.valueOf(call.mode().eval(null)).equalsIgnoreCase("ECB"))
        && !(call.iv().foldable()
            && call.iv().eval(null) instanceof byte[] vector
            && vector.length > 0);
  }

  private static IllegalArgumentException refusal(StructField column, String sql, String reason) {
    return new IllegalArgumentException(
        "Column \"%s\" cannot be generated as %s: %s".formatted(column.name(), sql, reason));
  }

  public String name() {
    return column.name();
  }

  public DataType type() {
    return column.dataType();
  }

  /** Whether both give the same value for the same row, once it is cast to the wider column. */
  public boolean means(Formula other) {
    // An integer was rounded on its way into a FLOAT.
    boolean losesRounding =
        type() instanceof FloatType
            && !type().equals(other.type())
            && !type().equals(bound.dataType());
    return byFields(bound, new ArrayList<>())
            .semanticEquals(byFields(other.bound, new ArrayList<>()))
        && !losesRounding;
  }

  /** Numbers the fields that are read, so that the rest of their structs makes no difference. */
  private static Expression byFields(Expression node, List<Expression> fields) {
    Expression root = node;
    while (root instanceof GetStructField nested) {
      root = nested.child();
    }
    if (!(root instanceof BoundReference)) {
      return node.mapChildren(child -> byFields(child, fields));
    }
    if (!fields.contains(node.canonicalized())) {
      fields.add(node.canonicalized());
    }
    return new BoundReference(fields.indexOf(node.canonicalized()), node.dataType(), true);
  }

  /**
   * The column's value in a row of a query, which fails if the row gives another.
   *
   * @param columns the row's value for each of the table's column names
   * @param isGiven whether {@code given} counts
   */
  public Expression value(
      Function<String, Expression> columns, Expression isGiven, Expression given) {
    List<Expression> arguments = new ArrayList<>(inputs.stream().map(columns).toList());
    arguments.add(isGiven);
    arguments.add(given);
    // Behind a call, the expression is out of the reach of the writing session's optimizer.
    return new Invoke(
        new Literal(new ValueMaker(this, stored()), new ObjectType(ValueMaker.class)),
        "make",
        type().asNullable(),
        Seqs.of(List.of(CreateStruct.apply(Seqs.<Expression>of(arguments)))),
        Seqs.of(List.of()),
        false,
        true,
        true);
  }

  /** The expression as it can run, with its result in the form that the column stores. */
  private Expression stored() {
    return SQLConf.withExistingConf(
        StoredTerms.confOf(settings),
        () -> {
          Expression value =
              new Cast(
                  StoredTerms.runnable(bound),
                  type().asNullable(),
                  Option.apply(SQLConf.get().sessionLocalTimeZone()),
                  EvalMode.fromSQLConf(SQLConf.get()));
          // Only the optimizer knows that 'epoch' is a date.
          LogicalPlan plan =
              SpecialDatetimeValues.apply(
                  new Project(Seqs.of(List.of(Aliases.of(value, name()))), new OneRowRelation()));
          return TimeOnlyGuard.around(((Alias) plan.expressions().head()).child());
        });
  }
}
