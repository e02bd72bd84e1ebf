package dev.winnow.writer.advice;

import dev.winnow.writer.history.Demand;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One change to a table, and what it is expected to bring. */
public record Advice(Change change, Gain gain) {
  /** What to do. */
  public sealed interface Change {}

  /**
   * Declare these keys, where they are not the table's yet, and move all rows to them.
   *
   * @param loss the figures of the queries that will be slower for it, if any will
   */
  public record Rewrite(Placement keys, @Nullable Gain loss) implements Change {}

  /** Declare a new index and build it, at about this size. */
  public record Create(IndexChoice index, long bytes) implements Change {}

  /** Build an index for the files that lack it. */
  public record Materialize(IndexChoice index) implements Change {}

  /** Drop an index that no query gains from. */
  public record Drop(IndexChoice index) implements Change {}

  /**
   * Figures are means for one run of the queries that the change speeds up: as the table is, and
   * once all the advice is followed.
   *
   * @param queries those
   * @param runs theirs, among all
   */
  public record Gain(
      List<Demand> queries,
      long runs,
      long allRuns,
      long rowsBefore,
      long rowsAfter,
      long shuffledBefore,
      long shuffledAfter) {

    static Gain of(List<Question> helped, Design before, Design after) {
      List<Question> all = before.workload().questions();
      List<Question> counted = helped.isEmpty() ? all : helped;
      Design start = helped.isEmpty() ? after : before;

      return new Gain(
          helped.stream().map(Question::demand).toList(),
          Math.round(runs(helped)),
          Math.round(runs(all)),
          mean(counted, question -> start.cost(question).rowsRead()),
          mean(counted, question -> after.cost(question).rowsRead()),
          mean(counted, question -> start.cost(question).rowsShuffled()),
          mean(counted, question -> after.cost(question).rowsShuffled()));
    }

    private static double runs(List<Question> questions) {
      return questions.stream().mapToDouble(Question::runs).sum();
    }

    private static long mean(List<Question> questions, ToDoubleFunction<Question> figure) {
      double total = questions.stream().mapToDouble(q -> q.runs() * figure.applyAsDouble(q)).sum();
      return Math.round(total / runs(questions));
    }

    /** The rows that all the runs no longer read or shuffle. */
    double saved() {
      return (double) runs * (rowsBefore - rowsAfter + shuffledBefore - shuffledAfter);
    }
  }
}
