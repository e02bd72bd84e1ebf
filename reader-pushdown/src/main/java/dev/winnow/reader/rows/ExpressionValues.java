package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes an expression for the rows of one file. Over one dictionary-encoded column it does so
 * once a code, and only for codes that it meets: another value may be one on which it fails.
 */
final class ExpressionValues {
  /** Past this size, results are computed for each row instead of being kept. */
  private static final long MAX_KEPT_BYTES = 64 << 20;

  private final Term.Expression expression;
  private @Nullable Vector dictionary;
  private VectorBuilder results;

  /** For each code and then for null: one more than its result's row, or 0 if it is still unmet. */
  private int[] slots = new int[0];

  private long rowsSeen;

  ExpressionValues(Term.Expression expression) {
    this.expression = expression;
    this.results = VectorBuilder.of(expression.type());
  }

  Vector evaluate(List<Vector> inputs) {
    if (inputs.size() == 1 && inputs.get(0) instanceof DictionaryVector coded) {
      rowsSeen += coded.size();
      // A lookup of a few rows should not pay for a table the size of the dictionary.
      if (rowsSeen * 256 >= coded.dictionary().size() && results.usedBytes() < MAX_KEPT_BYTES) {
        return evaluateByCode(coded);
      }
    }
    return expression.evaluator().evaluate(inputs);
  }

  @SuppressWarnings("ReferenceEquality")
  private Vector evaluateByCode(DictionaryVector coded) {
    int nullCode = coded.dictionary().size();
    if (coded.dictionary() != dictionary) {
      dictionary = coded.dictionary();
      slots = new int[nullCode + 1];
      results = VectorBuilder.of(expression.type());
    }
    int[] codes = coded.codes();
    int[] resultRows = new int[coded.size()];
    int[] unmet = new int[coded.size()];
    int unmetCount = 0;
    for (int row = 0; row < resultRows.length; row++) {
      int code = coded.isNull(row) ? nullCode : codes[row];
      if (slots[code] == 0) {
        unmet[unmetCount++] = row;
        slots[code] = results.size() + unmetCount;
      }
      resultRows[row] = slots[code] - 1;
    }
    if (unmetCount > 0) {
      // Should the expression fail, the slots just given out have no results and must not be used.
      dictionary = null;
      Vector computed =
          expression.evaluator().evaluate(List.of(coded.take(unmet, unmetCount).flatten()));
      for (int row = 0; row < unmetCount; row++) {
        results.appendRow(computed, row);
      }
      dictionary = coded.dictionary();
    }
    return results.build().take(resultRows, resultRows.length);
  }
}
