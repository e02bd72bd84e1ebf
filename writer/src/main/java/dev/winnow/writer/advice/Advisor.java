package dev.winnow.writer.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Shape;
import dev.winnow.writer.history.StandIns;
import dev.winnow.writer.history.TermTexts;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.Shares;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the queries of one table, and tells what to change for them. */
public final class Advisor {
  private static final int SAMPLE_ROWS = 1 << 16;

  /** For the leaves that the sample cannot judge, in all. */
  private static final long ROWS_TO_COUNT = 64_000_000;

  /** The most frequent queries are weighed, and the rest only keep their indexes. */
  private static final int MAX_QUESTIONS = 128;

  /** Of a table with fewer granules, nothing can be skipped that is worth a statement. */
  private static final int MIN_GRANULES = 8;

  /**
   * Once something is to change, indexes that are nearly worth their price go along. Else another
   * sample could find one of them just worth it, and asking again would give more advice.
   */
  private static final double LENIENT_SHARE_OF_PRICE = 0.5;

  private final Sample sample;
  private final Shares shares;
  private final StandIns standIns;
  private final TermTexts texts;
  private final Map<Demand, Double> runs = new LinkedHashMap<>();

  public Advisor(TableVersion table, TermTexts texts) {
    this.sample = new Sample(table, SAMPLE_ROWS);
    this.shares = new Shares(sample, ROWS_TO_COUNT);
    this.standIns = new StandIns(sample, shares, texts);
    this.texts = texts;
  }

  /** Counts a query that ran so often, unless the table's columns have changed under it. */
  public void add(Demand demand, double count) {
    if (isLargeEnough() && demand.fits(sample.table().schema())) {
      runs.merge(demand, count, Double::sum);
    }
  }

  public void add(Shape shape, double count) {
    Demand demand = isLargeEnough() ? standIns.demand(shape) : null;
    if (demand != null) {
      add(demand, count);
    }
  }

  private boolean isLargeEnough() {
    return sample.tableRows() >= (long) MIN_GRANULES * sample.table().layout().granularity();
  }

  /**
   * The changes, best first.
   *
   * @param cores those that run a query
   * @param comparesBytes the fields whose values the engine compares as they are stored
   */
  public List<Advice> advise(int cores, IntPredicate comparesBytes) {
    List<Demand> demands = new ArrayList<>(runs.keySet());
    demands.sort(Comparator.comparing(runs::get).reversed());
    List<Question> questions = new ArrayList<>();
    for (Demand demand : demands.subList(0, Math.min(MAX_QUESTIONS, demands.size()))) {
      double count = runs.getOrDefault(demand, 1.0);
      questions.add(Question.of(questions.size(), demand, count, sample, shares, standIns));
    }
    if (questions.isEmpty()) {
      return List.of();
    }
    Workload workload = new Workload(sample, shares, questions, cores);
    IndexSearch indexes = new IndexSearch(workload, new IndexCandidates(workload, texts));
    Costs stored = new Costs(workload, Arrangement.present(sample));
    Design before = Design.of(workload, stored, workload.indexes().all());
    Design after = indexes.choose(stored, 1);
    Placement keys =
        new KeySearch(workload, indexes)
            .betterThan(after, new KeyCandidates(workload, comparesBytes));
    Design rewritten =
        keys == null
            ? null
            : indexes.choose(
                new Costs(workload, Arrangement.rewritten(sample, keys)), LENIENT_SHARE_OF_PRICE);
    if (rewritten != null && isClearlyBetter(rewritten, after)) {
      after = rewritten;
    } else if (!after.indexes().equals(before.indexes())) {
      after = indexes.choose(stored, LENIENT_SHARE_OF_PRICE);
    }

    List<Demand> unweighed = demands.subList(questions.size(), demands.size());
    return changes(before, indexes.withoutUnused(after), indexes.candidates())
        .filter(each -> !(each.change() instanceof Advice.Drop drop && serves(drop, unweighed)))
        .sorted(Comparator.comparingDouble((Advice each) -> each.gain().saved()).reversed())
        .toList();
  }

  /** Fewer files or smaller indexes alone are no reason to rewrite a table. */
  private boolean isClearlyBetter(Design rewritten, Design stored) {
    double enough = (double) MIN_GRANULES * sample.table().layout().granularity();
    return !rewritten.fasterThan(stored, IndexSearch.CLEAR_GAIN).stream()
            .allMatch(
                question ->
                    rewritten.cost(question).rowsMoved() + enough / 2
                        > stored.cost(question).rowsMoved())
        || stored.indexes().stream()
            .anyMatch(index -> index.isSorted() && index.origin() == IndexChoice.Origin.NEW);
  }

  private static boolean serves(Advice.Drop drop, List<Demand> demands) {
    Set<Term.Column> inputs =
        drop.index().terms().stream().flatMap(t -> t.inputs().stream()).collect(Collectors.toSet());
    return demands.stream().flatMap(Demand::filterColumns).anyMatch(inputs::contains);
  }

  private Stream<Advice> changes(Design before, Design after, IndexCandidates candidates) {
    Stream.Builder<Advice> all = Stream.builder();
    if (after.isRewritten()) {
      Design unmoved =
          before.with(
              after.indexes().stream()
                  .filter(index -> index.origin() == IndexChoice.Origin.NEW)
                  .toList());
      List<Question> slowed =
          before.fasterThan(after, IndexSearch.CLEAR_GAIN).stream()
              .filter(
                  question ->
                      after.cost(question).rowsRead()
                          > IndexSearch.CLEAR_GAIN * before.cost(question).rowsRead())
              .toList();
      Advice.Gain loss = slowed.isEmpty() ? null : Advice.Gain.of(slowed, before, after);
      all.add(advice(new Advice.Rewrite(after.keys(), loss), unmoved, before, after));
    }
    for (IndexChoice index : after.indexes()) {
      if (index.origin() == IndexChoice.Origin.NEW) {
        long bytes = Math.round(candidates.bytes(index) * (double) sample.tableRows());
        all.add(advice(new Advice.Create(index, bytes), after.without(index), before, after));
      } else if (!after.isRewritten() && !before.indexes().contains(index)) {
        IndexChoice partial =
            before.indexes().stream().filter(index::isSameAs).findFirst().orElseThrow();
        all.add(advice(new Advice.Materialize(partial), after.with(partial), before, after));
      }
    }
    before.indexes().stream()
        .filter(index -> index.origin() == IndexChoice.Origin.DECLARED)
        .filter(index -> after.indexes().stream().noneMatch(index::isSameAs))
        .map(index -> new Advice(new Advice.Drop(index), Advice.Gain.of(List.of(), before, after)))
        .forEach(all);
    return all.build();
  }

  /** The queries that count are those that would be slower with all the other changes alone. */
  private static Advice advice(Advice.Change change, Design without, Design before, Design after) {
    List<Question> helped = after.fasterThan(without, IndexSearch.CLEAR_GAIN);
    return new Advice(
        change,
        Advice.Gain.of(
            helped.isEmpty() ? after.fasterThan(without, 1.001) : helped, before, after));
  }
}
