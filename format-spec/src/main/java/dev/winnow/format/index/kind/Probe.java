package dev.winnow.format.index.kind;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A question to the index on a term, whose blocks are in the part.
 *
 * @param candidates the rows that would otherwise be read, which tell what an answer is worth
 */
public record Probe(Term term, Filter.Leaf leaf, RowSelection candidates, Part part) {
  /** Any granule may be read in the time of a probe of this many steps. */
  private static final int STEPS_PER_GRANULE = 1024;

  private static final int USUAL_GRANULE_ROWS = 1024;

  /** So little work that it is not worth weighing. */
  private static final int FREE_STEPS = 4096;

  /** Whether work of this many steps, each about like testing one value, beats reading. */
  public boolean affords(long steps) {
    if (steps <= FREE_STEPS || candidates.isEmpty()) {
      return steps <= FREE_STEPS;
    }
    RoaringBitmap rows = candidates.possible();
    long touched = 0;
    for (long row = rows.first(); row >= 0 && touched * STEPS_PER_GRANULE < steps; touched++) {
      row = rows.nextValue((int) row + USUAL_GRANULE_ROWS);
    }
    return touched * STEPS_PER_GRANULE >= steps;
  }

  /** The leaf as a set of the term's own values, or null if it is a pattern or an expression. */
  public @Nullable ValueSet exactSet() {
    return isSetOn(term, leaf) ? leaf.envelope() : null;
  }

  /** Whether the leaf passes exactly the values of its envelope, and they are the term's. */
  public static boolean isSetOn(Term term, Filter.Leaf leaf) {
    return leaf.term().equals(term)
        && (leaf instanceof Filter.In
            || (leaf instanceof Filter.Match match
                && match.pattern().place() == TextPattern.Place.START));
  }

  /**
   * Which of the term's values pass, or null if the leaf's expression fails on one. The query may
   * never reach that value, so the failure is not ours to report.
   */
  public boolean @Nullable [] test(Vector values) {
    try {
      return leaf.testBy(term, values);
    } catch (Exception e) {
      return null;
    }
  }

  /** Whether a null passes, or null if the leaf's expression fails on it. */
  public @Nullable Boolean testNull() {
    ValueSet set = exactSet();
    if (set != null) {
      return set.hasNull();
    }

    boolean[] passes = test(VectorBuilder.single(term.type(), null));
    return passes == null ? null : passes[0];
  }
}
