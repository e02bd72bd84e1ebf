package dev.winnow.spark.catalyst.index;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SparkVersion;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.StringType;

/** Finds what makes an expression depend on when or where it runs, whatever the row holds. */
public final class Surroundings {
  /** How a text begins that names a day by its distance from today, or a time with no day. */
  private static final String MOVING = "\\s*(today|now|yesterday|tomorrow|T\\d|\\d+:)";

  private static final Pattern MOVING_TEXT = Pattern.compile(MOVING, Pattern.CASE_INSENSITIVE);

  /** The parser has turned these into plain constants. */
  private static final Pattern MOVING_LITERAL =
      Pattern.compile(
          "\\b(DATE|TIMESTAMP\\w*)(\\s+r|\\s*)['\"]" + MOVING, Pattern.CASE_INSENSITIVE);

  private Surroundings() {}

  /** Is given both the text and its analysed form. */
  public static boolean matterTo(String sql, Expression value) {
    return value.containsPattern(TreePattern.CURRENT_LIKE())
        || MOVING_LITERAL.matcher(sql).find()
        || value.exists(SparkVersion.class::isInstance)
        || StoredTerms.runnable(value).exists(Surroundings::castsMovingText);
  }

  private static boolean castsMovingText(Expression node) {
    return node instanceof Cast cast
        && cast.dataType() instanceof DatetimeType
        && cast.child().dataType() instanceof StringType
        && cast.child().foldable()
        && MOVING_TEXT.matcher(String.valueOf(cast.child().eval(null))).lookingAt();
  }
}
