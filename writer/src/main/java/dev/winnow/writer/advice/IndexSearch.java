package dev.winnow.writer.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.TextKind;
import dev.winnow.writer.history.StandIns;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses indexes for an arrangement, the most profitable first. */
record IndexSearch(Workload workload, IndexCandidates candidates) {
  /** An index is added only if it speeds some query up this much. */
  static final double CLEAR_GAIN = 1.2;

  /** And dropped only if none gains even this much, so that the two never take turns. */
  private static final double ANY_GAIN = 1.02;

  /** The table's own indexes, and those that gain more than a share of their price. */
  Design choose(Costs costs, double shareOfPrice) {
    Design design = Design.of(workload, costs, workload.indexes().in(costs.arrangement()));
    List<List<IndexChoice>> open = new ArrayList<>(candidates.bundles());
    while (true) {
      Design best = design;
      for (Iterator<List<IndexChoice>> each = open.iterator(); each.hasNext(); ) {
        List<IndexChoice> bundle = each.next();
        Design tried = design.with(bundle);
        if (tried.fasterThan(design, ANY_GAIN).isEmpty()) {
          // Other indexes only leave it less to gain.
          each.remove();
        } else if (gainsClearly(bundle.get(0), tried, design)
            && score(tried, shareOfPrice) < score(best, shareOfPrice)) {
          best = tried;
        }
      }
      if (best.indexes().equals(design.indexes())) {
        return withoutOvertaken(design, shareOfPrice);
      }
      design = best;
    }
  }

  /** It must spare rows, except that a text index may spare testing all the values of a bitmap. */
  private static boolean gainsClearly(IndexChoice index, Design with, Design without) {
    return with.fasterThan(without, CLEAR_GAIN).stream()
        .anyMatch(
            question ->
                index.kind() instanceof TextKind
                    || with.cost(question).rowsRead() * CLEAR_GAIN
                        < without.cost(question).rowsRead());
  }

  /** Less is better. */
  double score(Design design, double shareOfPrice) {
    return design.slowness()
        + shareOfPrice * design.indexes().stream().mapToDouble(candidates::price).sum();
  }

  /** An early choice may add too little once later ones are there. */
  private Design withoutOvertaken(Design chosen, double shareOfPrice) {
    Design design = chosen;
    for (IndexChoice index : chosen.indexes()) {
      Design without = design.without(index);
      if (index.origin() == IndexChoice.Origin.NEW
          && (score(without, shareOfPrice) <= score(design, shareOfPrice)
              || !gainsClearly(index, design, without))) {
        design = without;
      }
    }
    return design;
  }

  /** Leaves out the declared indexes that no query gains from; of two alike, the newer. */
  Design withoutUnused(Design chosen) {
    Design design = chosen;
    for (int i = chosen.indexes().size() - 1; i >= 0; i--) {
      IndexChoice index = chosen.indexes().get(i);
      Design without = design.without(index);
      if (index.origin() == IndexChoice.Origin.DECLARED
          && chosen.fasterThan(without, ANY_GAIN).isEmpty()
          && !workload.servesDrawnPattern(index)
          && !mayServeUnseen(index)) {
        design = without;
      }
    }
    return design;
  }

  /**
   * Estimates know neither which keys a join brings, nor a stored expression that had constants,
   * nor what an order without a limit gains.
   */
  private boolean mayServeUnseen(IndexChoice index) {
    Term first = index.terms().get(0);
    for (Question question : workload.questions()) {
      Set<Integer> joined = question.demand().use().joinColumns().collect(Collectors.toSet());
      boolean isJoined =
          index.terms().stream()
              .anyMatch(term -> term instanceof Term.Column key && joined.contains(key.fieldId()));
      boolean isHidden =
          question
              .filter()
              .leaves()
              .anyMatch(
                  leaf ->
                      StandIns.isUnknown(leaf.term())
                          && index.terms().stream()
                              .anyMatch(term -> term.inputs().equals(leaf.term().inputs())));
      boolean isSortedBy =
          index.isSorted()
              && question.demand().limit() == 0
              && question.demand().use().order().stream()
                  .anyMatch(order -> order.column() == first.inputs().get(0).fieldId());
      if (isJoined || isHidden || isSortedBy) {
        return true;
      }
    }
    return false;
  }
}
