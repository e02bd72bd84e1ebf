package dev.winnow.spark.catalyst.plan;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/** Spark's operators without code generation, which costs more than it saves on a few rows. */
final class Interpreted {
  private static final int MAX_ROWS = 5_000;

  private Interpreted() {}

  /** Runs work on some rows; if they are few, Spark's factories give it interpreters. */
  static <T> T ifFew(int rowCount, Supplier<T> work) {
    if (rowCount > MAX_ROWS) {
      return work.get();
    }
    SQLConf settings = SQLConf.get().clone();
    settings.setConfString(SQLConf.CODEGEN_FACTORY_MODE().key(), "NO_CODEGEN");
    return SQLConf.withExistingConf(settings, work::get);
  }

  /** Copies rows of these types into one reused {@link UnsafeRow}. */
  static UnsafeProjection copier(List<DataType> types) {
    Expression[] fields = new Expression[types.size()];
    Arrays.setAll(fields, i -> new BoundReference(i, types.get(i), true));
    return new InterpretedUnsafeProjection(fields);
  }
}
