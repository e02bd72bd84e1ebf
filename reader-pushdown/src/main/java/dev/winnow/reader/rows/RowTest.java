package dev.winnow.reader.rows;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates a filter exactly on the rows of one file. */
interface RowTest {
  boolean[] passes(RowBatch rows);

  static RowTest of(Filter filter) {
    if (filter instanceof Filter.Leaf leaf) {
      return new OfLeaf(leaf);
    }
    List<Filter> parts = filter instanceof Filter.Or any ? any.parts() : filter.conjuncts();
    return new OfParts(parts.stream().map(RowTest::of).toList(), filter instanceof Filter.Or);
  }

  /** AND or OR. A row gets no further test once a part has given it the decisive answer. */
  record OfParts(List<RowTest> parts, boolean decisive) implements RowTest {
    @Override
    public boolean[] passes(RowBatch rows) {
      boolean[] passes = new boolean[rows.size()];
      Arrays.fill(passes, !decisive);
      RowBatch open = rows;
      for (int part = 0; open != null && part < parts.size(); part++) {
        boolean[] answers = parts.get(part).passes(open);
        int next = 0;
        for (int row = 0; row < passes.length; row++) {
          if (passes[row] != decisive) {
            passes[row] = answers[next++];
          }
        }
        open = open.where(answers, !decisive);
      }
      return passes;
    }
  }

  /** A leaf. Values that come as codes are tested once each. */
  final class OfLeaf implements RowTest {
    /** Until it has met this many rows for each value, it tests only the values that occur. */
    private static final int ROWS_TO_TEST_ALL = 4;

    /** With more values than this for each row, not even a flag for each value pays. */
    private static final int VALUES_TO_TEST_ROWS = 256;

    private final Filter.Leaf leaf;
    private long rowsSeen;
    private @Nullable Vector dictionary;
    private boolean[] passesByCode = new boolean[0];

    /** Absent once every code is tested. */
    private boolean @Nullable [] isTested;

    private boolean passesNull;

    private OfLeaf(Filter.Leaf leaf) {
      this.leaf = leaf;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean[] passes(RowBatch rows) {
      Vector values = rows.values(leaf.term());
      rowsSeen += rows.size();
      if (!(values instanceof DictionaryVector coded)
          || rowsSeen * VALUES_TO_TEST_ROWS < coded.dictionary().size()) {
        return leaf.test(values);
      }
      if (coded.dictionary() != dictionary) {
        dictionary = coded.dictionary();
        passesByCode = new boolean[dictionary.size()];
        isTested = new boolean[dictionary.size()];
        passesNull = leaf.test(VectorBuilder.single(leaf.term().type(), null))[0];
      }
      if (isTested != null && rowsSeen >= (long) ROWS_TO_TEST_ALL * passesByCode.length) {
        passesByCode = leaf.test(coded.dictionary());
        isTested = null;
      } else if (isTested != null) {
        testNewCodes(coded, isTested);
      }
      int[] codes = coded.codes();
      boolean[] passes = new boolean[rows.size()];
      for (int row = 0; row < passes.length; row++) {
        passes[row] = passesByCode[codes[row]];
      }
      boolean[] nulls = coded.nulls();
      for (int row = 0; nulls != null && row < passes.length; row++) {
        passes[row] = nulls[row] ? passesNull : passes[row];
      }
      return passes;
    }

    private void testNewCodes(DictionaryVector coded, boolean[] known) {
      int[] fresh = new int[coded.size()];
      int count = 0;
      for (int row = 0; row < fresh.length; row++) {
        int code = coded.codes()[row];
        fresh[count] = code;
        count += known[code] ? 0 : 1;
        known[code] = true;
      }
      boolean[] passes = leaf.test(coded.dictionary().take(fresh, count));
      for (int i = 0; i < count; i++) {
        passesByCode[fresh[i]] = passes[i];
      }
    }
  }
}
