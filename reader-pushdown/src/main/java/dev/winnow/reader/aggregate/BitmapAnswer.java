package dev.winnow.reader.aggregate;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.kind.ValueRows;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Aggregation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Answers count, min and max, with keys or without, when every term or its inputs have bitmaps: it
 * counts the rows of each combination of values, and adds one row that stands for them all.
 */
final class BitmapAnswer {
  /** Each combination of the leading terms costs a pass over the last term's bitmaps. */
  private static final int MAX_LEADING_COMBINATIONS = 1024;

  private final List<Term> terms;
  private final List<ValueRows> bitmaps;

  private BitmapAnswer(List<Term> terms, List<ValueRows> bitmaps) {
    this.terms = terms;
    this.bitmaps = bitmaps;
  }

  /** Null if the file's bitmaps cannot answer. */
  static @Nullable BitmapAnswer of(Aggregation aggregation, FileIndexes indexes) {
    List<Term> terms = new ArrayList<>();
    List<ValueRows> bitmaps = new ArrayList<>();
    Deque<Term> wanted = new ArrayDeque<>(aggregation.terms());
    while (!wanted.isEmpty()) {
      Term term = wanted.remove();
      ValueRows found = indexes.bitmaps(term);
      if (found == null && term instanceof Term.Column) {
        return null;
      } else if (found == null) {
        wanted.addAll(term.inputs());
      } else if (!terms.contains(term)) {
        int at =
            (int) bitmaps.stream().filter(b -> b.values().size() < found.values().size()).count();
        terms.add(at, term);
        bitmaps.add(at, found);
      }
    }
    double leading =
        bitmaps.stream()
            .limit(Math.max(0, bitmaps.size() - 1))
            .mapToDouble(found -> found.values().size() + 1)
            .reduce(1, (left, right) -> left * right);
    return terms.isEmpty() || leading > MAX_LEADING_COMBINATIONS
        ? null
        : new BitmapAnswer(terms, bitmaps);
  }

  void add(RoaringBitmap passing, GroupTable table) {
    add(passing, new int[terms.size()], 0, table);
  }

  private void add(RoaringBitmap rows, int[] codes, int depth, GroupTable table) {
    ValueRows term = bitmaps.get(depth);
    if (depth == terms.size() - 1) {
      addCounts(term.countWithin(rows), codes, table);
      return;
    }
    for (int code = 0; code <= term.values().size(); code++) {
      RoaringBitmap holding = code == term.values().size() ? term.nullRows() : term.rows(code);
      RoaringBitmap both = RoaringBitmap.and(rows, holding);
      if (!both.isEmpty()) {
        codes[depth] = code;
        add(both, codes, depth + 1, table);
      }
    }
  }

  private void addCounts(int[] counts, int[] leadingCodes, GroupTable table) {
    int[] present = IntStream.range(0, counts.length).filter(code -> counts[code] > 0).toArray();
    List<Vector> columns = new ArrayList<>();
    for (int i = 0; i < terms.size(); i++) {
      Vector values = bitmaps.get(i).values();
      VectorBuilder column = VectorBuilder.of(terms.get(i).type());
      for (int lastCode : present) {
        int code = i == terms.size() - 1 ? lastCode : leadingCodes[i];
        if (code == values.size()) {
          column.appendNull();
        } else {
          column.appendRow(values, code);
        }
      }
      columns.add(column.build());
    }
    int[] repeats = IntStream.of(present).map(code -> counts[code]).toArray();
    if (present.length > 0) {
      table.add(term -> values(term, columns), present.length, repeats);
    }
  }

  /** Only combinations that occur get here, so an expression fails only as it would on the rows. */
  private Vector values(Term term, List<Vector> columns) {
    return term instanceof Term.Expression expression && !terms.contains(term)
        ? expression
            .evaluator()
            .evaluate(expression.inputs().stream().map(input -> values(input, columns)).toList())
        : columns.get(terms.indexOf(term));
  }
}
