package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.catalyst.index.IndexStatements;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Offers each DDL statement to Winnow's syntaxes, and leaves the rest to the next parser. */
public final class WinnowParser implements ParserInterface {
  private static final List<Syntax> SYNTAXES =
      List.of(
          new CreateTableLike(),
          new CreateTableClauses(),
          new AddPrimaryKey(),
          new AddGeneratedColumn(),
          new PartitionFields(),
          new IndexStatements());

  /** Spares a query the lexer. */
  private static final Pattern MAY_BE_DDL =
      Pattern.compile(
          "(?:\\s++|--[^\\n]*+)*+(?:/\\*|\\$\\{|CREATE|REPLACE|ALTER|DROP|SHOW)",
          Pattern.CASE_INSENSITIVE);

  private final ParserInterface next;

  public WinnowParser(ParserInterface next) {
    this.next = next;
  }

  @Override
  public LogicalPlan parsePlan(String sql) {
    return parse(sql, text -> unchecked(() -> next.parsePlan(text)));
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String sql, ParameterContext parameters) {
    return parse(sql, text -> unchecked(() -> next.parsePlanWithParameters(text, parameters)));
  }

  private static LogicalPlan parse(String sql, Function<String, LogicalPlan> spark) {
    if (MAY_BE_DDL.matcher(sql).lookingAt()) {
      SqlTokens statement = SqlTokens.of(new VariableSubstitution().substitute(sql));
      for (Syntax syntax : SYNTAXES) {
        LogicalPlan plan = syntax.parse(statement.copy(), spark);
        if (plan != null) {
          return plan;
        }
      }
    }
    return spark.apply(sql);
  }

  /** Spark's callers catch its ParseException, so that must pass through as it is. */
  private static LogicalPlan unchecked(Callable<LogicalPlan> parser) {
    try {
      return parser.call();
    } catch (Exception e) {
      throw ExceptionUtils.asRuntimeException(e);
    }
  }

  @Override
  public LogicalPlan parseQuery(String sql) throws ParseException {
    return next.parseQuery(sql);
  }

  @Override
  public Expression parseExpression(String sql) throws ParseException {
    return next.parseExpression(sql);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String sql) throws ParseException {
    return next.parseTableIdentifier(sql);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String sql) throws ParseException {
    return next.parseFunctionIdentifier(sql);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String sql) throws ParseException {
    return next.parseMultipartIdentifier(sql);
  }

  @Override
  public StructType parseRoutineParam(String sql) throws ParseException {
    return next.parseRoutineParam(sql);
  }

  @Override
  public StructType parseTableSchema(String sql) throws ParseException {
    return next.parseTableSchema(sql);
  }

  @Override
  public DataType parseDataType(String sql) throws ParseException {
    return next.parseDataType(sql);
  }
}
