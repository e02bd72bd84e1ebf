package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The padding that Spark adds when it reads a CHAR column. Spark pads what it writes too, but
 * another engine may not, so a value may be stored with any number of its trailing spaces.
 */
record CharPadding(Expression column, int width) {
  /** Null for any other expression. */
  static @Nullable CharPadding of(Expression expression) {
    return expression instanceof StaticInvoke call
            && call.staticObject() == CharVarcharCodegenUtils.class
            && call.functionName().equals("readSidePadding")
            && call.arguments().last() instanceof Literal width
        ? new CharPadding(call.arguments().head(), (Integer) width.value())
        : null;
  }

  /** The stored values that are read as one of the set, or null if they are too many to list. */
  @Nullable ValueSet storedValues(ValueSet padded, int limit) {
    List<Value> included = padded.points(limit);
    List<Value> listed = included != null ? included : padded.otherValues().points(limit);
    if (listed == null || (long) listed.size() * width > 100L * limit) {
      return null;
    }
    List<Value> spellings = new ArrayList<>();
    listed.forEach(value -> addSpellings(value.asBytes(), spellings));
    ValueSet stored = ValueSet.of(ValueKind.BYTES, spellings);
    return (included != null ? stored : stored.otherValues()).withNull(padded.hasNull());
  }

  private void addSpellings(byte[] padded, List<Value> spellings) {
    UTF8String wanted = UTF8String.fromBytes(padded);
    for (int length = padded.length; length >= 0; length--) {
      byte[] stored = Arrays.copyOf(padded, length);
      if (CharVarcharCodegenUtils.readSidePadding(UTF8String.fromBytes(stored), width)
          .equals(wanted)) {
        spellings.add(Value.of(stored));
      }
      if (length > 0 && padded[length - 1] != ' ') {
        return;
      }
    }
  }
}
