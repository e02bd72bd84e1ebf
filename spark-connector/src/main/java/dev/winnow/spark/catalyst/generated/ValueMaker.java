package dev.winnow.spark.catalyst.generated;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.index.StoredTerms;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.util.SchemaUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Computes a generated column row by row, under its own settings. It is public for the code that
 * Spark generates.
 */
public final class ValueMaker implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Interpreting this many rows costs about as much as one run of the Java compiler. */
  private static final int ROWS_BEFORE_COMPILING = 20_000;

  private static final int MAX_SHOWN_LENGTH = 200;

  private final StructField column;
  private final String sql;
  private final Map<String, String> settings;
  private final Expression expression;
  private final int inputCount;

  private transient @Nullable Worker worker;

  ValueMaker(Formula formula, Expression runnable) {
    this.column = formula.column();
    this.sql = formula.sql();
    this.settings = Map.copyOf(formula.settings());
    this.expression = runnable;
    this.inputCount = formula.inputs().size();
  }

  /** Takes the inputs, then whether the row gives a value of its own, and then that value. */
  public synchronized @Nullable Object make(InternalRow row) {
    if (worker == null) {
      worker = new Worker();
    }
    Worker current = worker;
    return SQLConf.withExistingConf(current.conf, () -> current.make(row));
  }

  @Override
  public String toString() {
    return sql;
  }

  private final class Worker {
    private final SQLConf conf = StoredTerms.confOf(settings);
    private final DataType type = expression.dataType();

    /** Spark's expressions keep state between rows, and the one in the plan is shared. */
    private final Expression own = (Expression) SerializationUtils.clone((Serializable) expression);

    private long rows;
    private @Nullable MutableProjection compiled;
    private @Nullable Comparator<Object> order;

    @Nullable Object make(InternalRow row) {
      if (++rows == ROWS_BEFORE_COMPILING) {
        compiled = MutableProjection.create(Seqs.of(List.of(own)));
      }
      Object value =
          InternalRow.copyValue(
              compiled == null ? own.eval(row) : compiled.apply(row).get(0, type));
      if (row.getBoolean(inputCount)) {
        Object given = row.isNullAt(inputCount + 1) ? null : row.get(inputCount + 1, type);
        if (!isSame(given, value)) {
          throw new IllegalArgumentException(
              "A written row has %s in the generated column \"%s\", but %s is %s (in the time zone %s); leave the column out, and it is computed"
                  .formatted(
                      text(given), column.name(), sql, text(value), conf.sessionLocalTimeZone()));
        }
      }
      if (value == null && !column.nullable()) {
        throw new IllegalArgumentException(
            "The generated column \"%s\" is NOT NULL, but %s is NULL for a written row; give its inputs values"
                .formatted(column.name(), sql));
      }
      return value;
    }

    private boolean isSame(@Nullable Object given, @Nullable Object value) {
      if (given == null || value == null) {
        return given == null && value == null;
      }
      if (order == null) {
        // Maps and variants have no order, and a collation would let other text pass.
        order =
            RowOrdering.isOrderable(type) && !SchemaUtils.hasNonUTF8BinaryCollation(type)
                ? TypeUtils.getInterpretedOrdering(type)
                : Comparator.comparing(this::whole);
      }
      return order.compare(given, value) == 0;
    }

    private String text(@Nullable Object value) {
      return StringUtils.abbreviate(whole(value), MAX_SHOWN_LENGTH);
    }

    private String whole(@Nullable Object value) {
      return String.valueOf(
          new ToPrettyString(new Literal(value, type), Option.apply(conf.sessionLocalTimeZone()))
              .eval(null));
    }
  }
}
