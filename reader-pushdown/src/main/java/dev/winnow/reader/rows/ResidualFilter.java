package dev.winnow.reader.rows;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.Conjunct;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step.Mechanism;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Applies the conjuncts that a file's indexes left open, those that drop the most rows first. */
final class ResidualFilter {
  /** Expressions may fail, so they come last and keep their order; the sort is stable. */
  private static final Comparator<Check> BEST_FIRST =
      Comparator.comparingDouble(check -> check.mayFail ? 2 : check.passRate());

  private static final double FEW = 0.1;

  private final List<Check> checks = new ArrayList<>();

  ResidualFilter(Candidates candidates, List<Conjunct> conjuncts) {
    for (Candidates.Residual residual : candidates.residuals()) {
      checks.add(new Check(conjuncts.get(residual.conjunct()), residual.certain()));
    }
  }

  List<Term.Column> inputs() {
    return checks.stream()
        .flatMap(check -> check.conjunct.leaves().stream())
        .flatMap(leaf -> leaf.term().inputs().stream())
        .distinct()
        .toList();
  }

  /** Whether a check computes an expression, which may fail on some row. */
  boolean mayFail() {
    return checks.stream().anyMatch(check -> check.mayFail);
  }

  /** Whether few rows have passed so far, and testing a row that is not wanted can do no harm. */
  boolean safelyDropsMost() {
    return !mayFail() && checks.stream().anyMatch(check -> check.passRate() < FEW);
  }

  /** The rows that pass, or null if none does. */
  @Nullable RowBatch apply(RowBatch batch) {
    checks.sort(BEST_FIRST);
    RowBatch rows = batch;
    for (int i = 0; rows != null && i < checks.size(); i++) {
      rows = checks.get(i).apply(rows);
    }
    return rows;
  }

  /** Credits the steps that dropped rows here, which the candidates did not show yet. */
  void count(StoredFile file, ScanCounters counters) {
    for (Check check : checks) {
      if (check.conjunct.isRuntime() || check.isOnCodes) {
        Mechanism mechanism = check.conjunct.isRuntime() ? Mechanism.RUNTIME : Mechanism.DICTIONARY;
        counters.droppedRows(mechanism.step(), file, check.tested - check.passed);
      }
    }
  }

  private static final class Check {
    private final Conjunct conjunct;
    private final RoaringBitmap certain;
    private final RowTest test;
    private final boolean mayFail;
    private long tested;
    private long passed;
    private boolean isOnCodes;

    Check(Conjunct conjunct, RoaringBitmap certain) {
      this.conjunct = conjunct;
      this.certain = certain;
      this.test = RowTest.of(conjunct.filter());
      this.mayFail =
          conjunct.leaves().stream().anyMatch(leaf -> leaf.term() instanceof Term.Expression);
    }

    /** A check that has not run yet is taken to pass half, so that each gets its turn. */
    double passRate() {
      return (passed + 1.0) / (tested + 2.0);
    }

    @Nullable RowBatch apply(RowBatch rows) {
      int[] positions = rows.positions();
      if (certain.contains(positions[0], positions[rows.size() - 1] + 1L)) {
        return rows;
      }
      RowBatch passing = rows.where(test.passes(rows), true);
      tested += rows.size();
      passed += passing == null ? 0 : passing.size();
      isOnCodes =
          conjunct.filter() instanceof Filter.Leaf leaf
              && leaf.term().inputs().size() == 1
              && rows.hasDictionary(leaf.term().inputs().get(0));
      return passing;
    }
  }
}
