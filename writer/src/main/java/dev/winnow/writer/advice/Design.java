package dev.winnow.writer.advice;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An arrangement with indexes, and what the workload's queries cost under it. */
record Design(Workload workload, Costs costs, List<IndexChoice> indexes, List<Cost> byQuestion) {
  /** The total time counts for this much, and each query's own speed for the rest. */
  private static final double WEIGHT_OF_TOTAL = 0.3;

  static Design of(Workload workload, Costs costs, List<IndexChoice> indexes) {
    return new Design(
        workload,
        costs,
        indexes,
        workload.questions().stream().map(question -> costs.of(question, indexes)).toList());
  }

  Placement keys() {
    return costs.arrangement().keys();
  }

  boolean isRewritten() {
    return costs.arrangement().isRewritten();
  }

  /** In place of the same index, if that is there but built less far. */
  Design with(IndexChoice index) {
    Stream<IndexChoice> others = indexes.stream().filter(each -> !each.isSameAs(index));
    return changed(index, Stream.concat(others, Stream.of(index)).toList());
  }

  Design with(List<IndexChoice> more) {
    Design design = this;
    for (IndexChoice index : more) {
      design = indexes.contains(index) ? design : design.with(index);
    }
    return design;
  }

  Design without(IndexChoice index) {
    return changed(index, indexes.stream().filter(each -> !each.equals(index)).toList());
  }

  private Design changed(IndexChoice index, List<IndexChoice> all) {
    List<Cost> updated = new ArrayList<>(byQuestion);
    workload.concerned(index).stream()
        .forEach(number -> updated.set(number, costs.of(workload.questions().get(number), all)));
    return new Design(workload, costs, all, updated);
  }

  Cost cost(Question question) {
    return byQuestion.get(question.number());
  }

  /** A logarithm of the workload's time, so a difference of 0.1 is about a tenth. */
  double slowness() {
    double runs = 0;
    double logarithms = 0;
    double work = 0;
    for (Question question : workload.questions()) {
      runs += question.runs();
      logarithms += question.runs() * Math.log(cost(question).work());
      work += question.runs() * cost(question).work();
    }
    return (1 - WEIGHT_OF_TOTAL) * logarithms / runs + WEIGHT_OF_TOTAL * Math.log(work / runs);
  }

  /** The queries that take at least this many times as long under another design. */
  List<Question> fasterThan(Design other, double factor) {
    return workload.questions().stream()
        .filter(question -> other.cost(question).work() >= factor * cost(question).work())
        .toList();
  }
}
