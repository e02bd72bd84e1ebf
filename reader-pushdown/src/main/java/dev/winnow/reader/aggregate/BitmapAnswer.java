package dev.winnow.reader.aggregate;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.kind.ValueRows;
import dev.winnow.format.io.DamagedFileException;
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

  /** The codes of the last term that occur with these of the others, and how often. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Combinations(int[] leadingCodes, int[] lastCodes, int[] counts) {}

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

  /** Adds nothing, and returns false, if a bitmap turns out to be damaged. */
  boolean add(RoaringBitmap passing, GroupTable table) {
    List<Combinations> found = new ArrayList<>();
    try {
      count(passing, new int[terms.size() - 1], 0, found);
    } catch (DamagedFileException e) {
      FileIndexes.warnOnce(e.location(), e);
      return false;
    }
    found.forEach(each -> add(each, table));
    return true;
  }

  private void count(RoaringBitmap rows, int[] codes, int depth, List<Combinations> found) {
    ValueRows term = bitmaps.get(depth);
    if (depth == terms.size() - 1) {
      int[] counts = term.countWithin(rows);
      int[] present = IntStream.range(0, counts.length).filter(code -> counts[code] > 0).toArray();
      found.add(
          new Combinations(
              codes.clone(), present, IntStream.of(present).map(code -> counts[code]).toArray()));
      return;
    }
    List<RoaringBitmap> byCode = term.within(rows);
    for (int code = 0; code < byCode.size(); code++) {
      if (!byCode.get(code).isEmpty()) {
        codes[depth] = code;
        count(byCode.get(code), codes, depth + 1, found);
      }
    }
  }

  private void add(Combinations found, GroupTable table) {
    List<Vector> columns = new ArrayList<>();
    for (int i = 0; i < terms.size(); i++) {
      Vector values = bitmaps.get(i).values();
      VectorBuilder column = VectorBuilder.of(terms.get(i).type());
      for (int lastCode : found.lastCodes()) {
        int code = i == terms.size() - 1 ? lastCode : found.leadingCodes()[i];
        if (code == values.size()) {
          column.appendNull();
        } else {
          column.appendRow(values, code);
        }
      }
      columns.add(column.build());
    }
    table.add(term -> values(term, columns), found.counts().length, found.counts());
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
