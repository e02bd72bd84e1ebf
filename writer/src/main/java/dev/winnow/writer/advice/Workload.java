package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.encoding.TextKind;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.Shares;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** The queries to advise for, and all that is known of them and the table under any layout. */
final class Workload {
  private final Sample sample;
  private final Shares shares;
  private final List<Question> questions;
  private final int cores;
  private final Trials trials;
  private final PresentIndexes indexes;

  /** Leaves go by identity, since hashing one with a long list is slow. */
  private final Map<Filter.Leaf, LeafSample> leaves = new IdentityHashMap<>();

  private final Map<Filter.Leaf, Map<IndexChoice, Optional<Index>>> serving =
      new IdentityHashMap<>();
  private final Map<Integer, Double> fieldBytes = new HashMap<>();
  private final Map<IndexChoice, BitSet> concerns = new HashMap<>();

  Workload(Sample sample, Shares shares, List<Question> questions, int cores) {
    this.sample = sample;
    this.shares = shares;
    this.questions = questions;
    this.cores = cores;
    this.trials = new Trials(sample, leaves().toList());
    Stream<Integer> tested =
        leaves().flatMap(leaf -> leaf.term().inputs().stream()).map(Term.Column::fieldId);
    Stream<Integer> read = questions.stream().flatMap(Question::fields);
    this.indexes =
        new PresentIndexes(sample, Stream.concat(tested, read).collect(Collectors.toSet()));
  }

  Sample sample() {
    return sample;
  }

  Schema schema() {
    return sample.table().schema();
  }

  List<Question> questions() {
    return questions;
  }

  int cores() {
    return cores;
  }

  Trials trials() {
    return trials;
  }

  PresentIndexes indexes() {
    return indexes;
  }

  Stream<Filter.Leaf> leaves() {
    return questions.stream().flatMap(question -> question.filter().leaves());
  }

  double share(Filter.Leaf leaf) {
    return leaf(leaf).share();
  }

  /** The index on that one of a choice's terms which serves a leaf, if any does. */
  @Nullable Index serving(IndexChoice choice, Filter.Leaf leaf) {
    IndexKind kind = choice.kind();
    return kind == null
        ? null
        : serving
            .computeIfAbsent(leaf, unused -> new HashMap<>())
            .computeIfAbsent(
                choice,
                unused ->
                    choice.terms().stream()
                        .filter(term -> kind.serves(term, leaf))
                        .findFirst()
                        .map(term -> Index.implicit(kind, term, false)))
            .orElse(null);
  }

  LeafSample leaf(Filter.Leaf leaf) {
    return leaves.computeIfAbsent(leaf, unused -> new LeafSample(sample, leaf, shares.of(leaf)));
  }

  /** A drawn pattern is too weak a reason to replace or drop the text index that serves it. */
  boolean servesDrawnPattern(IndexChoice index) {
    return index.origin() == IndexChoice.Origin.DECLARED
        && index.kind() instanceof TextKind
        && questions.stream()
            .flatMap(question -> question.drawnPatterns().stream())
            .anyMatch(leaf -> serving(index, leaf) != null);
  }

  /** The stored bytes a row of an atomic field. */
  double bytes(int fieldId) {
    return fieldBytes.computeIfAbsent(
        fieldId,
        id -> {
          double bytes = sample.liveFiles().stream().mapToLong(file -> file.columnSize(id)).sum();
          // Row storage does not say.
          return bytes > 0
              ? bytes / sample.tableRows()
              : sample.rowBytes() / schema().columns().size();
        });
  }

  /** The numbers of the questions on whose cost an index may bear. */
  BitSet concerned(IndexChoice index) {
    return concerns.computeIfAbsent(
        index,
        unused -> {
          BitSet numbers = new BitSet();
          questions.forEach(question -> numbers.set(question.number(), concerns(index, question)));
          return numbers;
        });
  }

  private boolean concerns(IndexChoice index, Question question) {
    Demand demand = question.demand();
    if (index.isSorted()) {
      return question.required(index.terms().get(0)).isPresent()
          || SortedRead.givesOrder(index, question);
    }
    return question.filter().leaves().anyMatch(leaf -> serving(index, leaf) != null)
        || (demand.use().onlyCounts() && demand.columns().stream().anyMatch(index::isBitmapOf));
  }
}
