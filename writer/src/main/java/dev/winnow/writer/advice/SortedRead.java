package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.writer.history.ScanUse;
import java.util.ArrayList;
import java.util.List;

/**
 * What a query reads of a sorted index.
 *
 * @param entries those within the keys that its filter and its limit leave
 * @param seeks the leaves that narrow them
 * @param covers whether the index has every column that the query reads
 * @param isOrdered whether it has the order that the query asks for
 */
record SortedRead(double entries, List<Filter.Leaf> seeks, boolean covers, boolean isOrdered) {
  static SortedRead of(IndexChoice index, Question question, Workload workload) {
    List<Filter.Leaf> seeks = new ArrayList<>();
    for (Term key : index.terms()) {
      question.required(key).ifPresent(seeks::add);
      if (!question.fixes(key)) {
        break;
      }
    }
    double rows = workload.sample().tableRows();
    double entries = seeks.stream().mapToDouble(workload::share).reduce(rows, (a, b) -> a * b);
    boolean covers = index.heldFields(workload.schema()).containsAll(question.fields().toList());
    boolean decides =
        question.filter().leaves().allMatch(leaf -> index.terms().contains(leaf.term()));
    long limit = question.demand().limit();
    boolean isOrdered = givesOrder(index, question) && (covers || (decides && limit > 0));
    if (isOrdered && limit > 0) {
      entries *= Math.min(1, limit / (question.passing() * rows));
    }
    return new SortedRead(entries, seeks, covers, isOrdered);
  }

  /** Whether the order starts with the first key that the filter does not fix. */
  static boolean givesOrder(IndexChoice index, Question question) {
    List<ScanUse.Order> order = question.demand().use().order();
    return !order.isEmpty()
        && index.terms().stream()
            .dropWhile(question::fixes)
            .limit(1)
            .anyMatch(
                key ->
                    key instanceof Term.Column first && first.fieldId() == order.get(0).column());
  }

  /** The separate stretches of the index that are read. */
  int stretches() {
    return seeks.isEmpty() ? 1 : Math.max(1, seeks.get(0).envelope().rangeCount());
  }
}
