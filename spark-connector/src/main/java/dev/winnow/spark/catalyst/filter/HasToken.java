package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.value.Value;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;
import scala.Tuple3;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The SQL function {@code has_token(text, needle)}: the needle is in the text as whole words. It
 * compares bytes, so each argument keeps its collation and needs no cast.
 */
public record HasToken(DataType textType, DataType needleType) implements ScalarFunction<Boolean> {
  private static final String NAME = "has_token";
  private static final String USAGE =
      "_FUNC_(text, needle) - Returns true if the needle is in the text, and neither starts nor ends inside a run of letters and digits. It is case-sensitive.";

  /** Adds the function to a session, under both of its spellings. */
  public static void register(SparkSessionExtensions extensions) {
    for (String name : List.of(NAME, "hasToken")) {
      ExpressionInfo info =
          new ExpressionInfo(
              HasToken.class.getName(),
              null,
              name,
              USAGE,
              "",
              "",
              "",
              "string_funcs",
              "",
              "",
              "built-in");
      extensions.injectFunction(new Tuple3<>(new FunctionIdentifier(name), info, HasToken::call));
    }
  }

  private static Expression call(Seq<Expression> arguments) {
    if (arguments.size() != 2) {
      throw new IllegalArgumentException(
          NAME + " takes a text and a needle, as in has_token(message, 'error')");
    }
    return new Call(
        new HasToken(stringType(arguments.head()), stringType(arguments.last())), arguments);
  }

  private static DataType stringType(Expression argument) {
    return argument.resolved() && argument.dataType() instanceof StringType own
        ? own
        : DataTypes.StringType;
  }

  static boolean isCall(Expression expression) {
    return expression instanceof ApplyFunctionExpression call
        && call.function() instanceof HasToken;
  }

  /** A call that plans and column names show under the function's name. */
  public static final class Call extends ApplyFunctionExpression {
    private static final long serialVersionUID = 1L;

    public Call(ScalarFunction<?> function, Seq<Expression> arguments) {
      super(function, arguments);
    }

    @Override
    public String prettyName() {
      return NAME;
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> arguments) {
      return new Call(function(), arguments);
    }
  }

  @Override
  public @Nullable Boolean produceResult(InternalRow input) {
    if (input.isNullAt(0) || input.isNullAt(1)) {
      return null;
    }
    byte[] text = input.getUTF8String(0).getBytes();
    Value needle = Value.of(input.getUTF8String(1).getBytes());
    return new TextPattern(TextPattern.Place.TOKENS, needle).matches(text, 0, text.length);
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {textType, needleType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String canonicalName() {
    return "winnow." + NAME;
  }
}
