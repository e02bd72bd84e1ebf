package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexKinds;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.encoding.TextKind;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.TermTexts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/** The indexes that might serve a workload, and what each would cost to keep. */
final class IndexCandidates {
  /** Prices are in the units of {@link Design#slowness}: what an index must gain to be worth it. */
  private static final double PRICE_OF_BUILDING = 0.005;

  private static final double PRICE_OF_DOUBLING_THE_SIZE = 0.1;

  /** Every write must sort its rows once more, and merge runs. */
  private static final double PRICE_OF_SORTING = 0.1;

  private static final double BYTES_OF_A_POSITION = 3;

  /** A leaf that more rows pass leaves few granules out, and no index of granules is tried. */
  private static final double MAX_SHARE = 0.5;

  /** An index that lists values which repeat less is as large as their column. */
  private static final int MIN_ROWS_A_VALUE = 16;

  /** A count of fewer rows is quick without bitmaps of the columns that it returns. */
  private static final double MIN_SHARE_TO_COUNT = 0.001;

  private static final double MAX_SHARE_FOR_SORTED = 0.25;

  /** A sorted index that holds more of the table is a second copy of it. */
  private static final double MAX_INCLUDED_SHARE = 0.6;

  private static final List<IndexKind> FOR_VALUES =
      Stream.of("minmax", "set", "bloom_filter", "bitmap")
          .map(name -> IndexKinds.of(name, List.of(), Map.of()))
          .toList();
  private static final List<IndexKind> FOR_PATTERNS =
      List.of(new TokenKind(1), new NgramKind(3, 1), new NgramKind(4, 1));
  private static final IndexKind FOR_SHORT_PATTERNS = new NgramKind(2, 1);

  private final Workload workload;
  private final TermTexts texts;
  private final Set<IndexChoice> all = new LinkedHashSet<>();
  private final List<List<IndexChoice>> bundles;

  IndexCandidates(Workload workload, TermTexts texts) {
    this.workload = workload;
    this.texts = texts;
    workload
        .leaves()
        .filter(leaf -> !leaf.envelope().hasEveryValue() || !(leaf instanceof Filter.In))
        .forEach(this::addFor);
    for (Question question : workload.questions()) {
      if (question.demand().use().onlyCounts() && question.passing() >= MIN_SHARE_TO_COUNT) {
        columns(question.demand().columns().stream()).forEach(c -> add(new BitmapKind(), c));
      }
      addSorted(question);
    }
    addMergedSorted();
    workload.indexes().all().stream()
        .filter(index -> index.coverage() < 1 && index.origin() != IndexChoice.Origin.AUTOMATIC)
        .forEach(index -> all.add(index.covering(1)));
    Stream<List<IndexChoice>> together =
        workload.questions().stream()
            .flatMap(question -> question.filter().conjuncts().stream())
            .filter(Filter.Or.class::isInstance)
            .map(this::forEachLeaf)
            .filter(bundle -> bundle.size() > 1);
    this.bundles = Stream.concat(all.stream().map(List::of), together).distinct().toList();
  }

  /** Each alone, and for an OR one for each of its leaves, since it takes all to skip anything. */
  List<List<IndexChoice>> bundles() {
    return bundles;
  }

  private List<IndexChoice> forEachLeaf(Filter any) {
    return any.leaves()
        .flatMap(
            leaf ->
                all.stream()
                    .filter(index -> workload.serving(index, leaf) != null)
                    .min(
                        Comparator.comparingDouble(index -> falseShare(index, leaf) + price(index)))
                    .stream())
        .distinct()
        .toList();
  }

  private double falseShare(IndexChoice choice, Filter.Leaf leaf) {
    Index index = Objects.requireNonNull(workload.serving(choice, leaf));
    return workload.trials().of(index).falseShares().getOrDefault(leaf, 0.0);
  }

  private void addFor(Filter.Leaf leaf) {
    List<IndexKind> kinds = new ArrayList<>(FOR_VALUES);
    if (leaf instanceof Filter.Match) {
      kinds.addAll(FOR_PATTERNS);
      if (!FOR_PATTERNS.get(1).serves(leaf.term(), leaf)) {
        kinds.add(FOR_SHORT_PATTERNS);
      }
    }
    List<Term> terms =
        Stream.concat(Stream.of(leaf.term()), leaf.term().inputs().stream()).toList();
    for (IndexKind kind : kinds) {
      for (Term term : terms) {
        boolean isUseless =
            (kind instanceof MinMaxKind && term instanceof Term.Column)
                || (workload.share(leaf) > MAX_SHARE && !(kind instanceof BitmapKind));
        if (!isUseless && kind.typesInstead(term.type()) == null && kind.serves(term, leaf)) {
          add(kind, term);
        }
      }
    }
  }

  private void add(IndexKind kind, Term term) {
    boolean isRowStorage = workload.sample().table().layout().orientation() == Orientation.ROW;
    boolean isThere =
        workload.indexes().all().stream()
            .filter(index -> index.origin() != IndexChoice.Origin.AUTOMATIC)
            .anyMatch(
                index ->
                    index.terms().contains(term)
                        && (kind.equals(index.kind())
                            || (kind instanceof TextKind && workload.servesDrawnPattern(index))));
    boolean listsValues = kind instanceof BitmapKind || kind instanceof SetKind;
    boolean repeats =
        workload.sample().term(term).distinctInTable() * MIN_ROWS_A_VALUE
            <= workload.sample().tableRows();
    if (!isThere
        && (repeats || !listsValues)
        && !(isRowStorage && kind instanceof BitmapKind)
        && canIndex(term)) {
      all.add(IndexChoice.of(kind, term));
    }
  }

  /**
   * A whole condition with constants in it would serve no query with others. And an index knows
   * nothing where its expression fails, as one may that the query guards by another test.
   */
  private boolean canIndex(Term term) {
    return !(term instanceof Term.Expression expression)
        || (!(term.type().typeId() == Type.TypeID.BOOLEAN && texts.hasConstants(expression))
            && workload.sample().term(term).values().undecided().isEmpty()
            && texts.canIndex(expression));
  }

  /** Keys are the term that the filter fixes best, and then one that it narrows or sorts by. */
  private void addSorted(Question question) {
    List<Term> narrowed =
        question.required().stream()
            .filter(leaf -> workload.share(leaf) <= MAX_SHARE_FOR_SORTED && canIndex(leaf.term()))
            .sorted(Comparator.comparingDouble(workload::share))
            .map(Filter.Leaf::term)
            .limit(2)
            .toList();
    List<Term> last = new ArrayList<>(narrowed);
    if (question.top() != null) {
      last.add(question.top().term());
    }
    for (Term key : last) {
      addSorted(List.of(key), question.fields());
      narrowed.stream()
          .filter(first -> question.fixes(first) && !first.equals(key))
          .forEach(first -> addSorted(List.of(first, key), question.fields()));
    }
  }

  /** One index may cover all the queries that seek by its keys. */
  private void addMergedSorted() {
    all.stream()
        .filter(IndexChoice::isSorted)
        .collect(Collectors.groupingBy(IndexChoice::terms, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (keys, alike) -> addSorted(keys, alike.stream().flatMap(i -> i.include().stream())));
  }

  private void addSorted(List<Term> keys, Stream<Integer> fields) {
    if (keys.stream().anyMatch(this::isTooLongForAKey)) {
      return;
    }
    IndexChoice bare = IndexChoice.sorted(keys, List.of());
    Set<Integer> held = bare.heldFields(workload.schema());
    List<Integer> wanted = fields.filter(id -> !held.contains(id)).distinct().sorted().toList();
    double bytes = wanted.stream().mapToDouble(workload::bytes).sum();
    all.add(bare);
    if (columns(wanted.stream()).count() == wanted.size()
        && bytes <= MAX_INCLUDED_SHARE * workload.sample().rowBytes()) {
      all.add(IndexChoice.sorted(keys, wanted));
    }
  }

  /** A key past the limit fails every write that has one, so keep far from it. */
  private boolean isTooLongForAKey(Term term) {
    return workload.sample().term(term).distinct() instanceof BytesVector bytes
        && Arrays.stream(bytes.lengths(), 0, bytes.size())
            .anyMatch(length -> length > SortedIndex.MAX_KEY_BYTES / 64);
  }

  /** Those of the fields that have one value in each row. */
  private Stream<Term.Column> columns(Stream<Integer> fields) {
    Schema schema = workload.schema();
    return fields
        .filter(id -> schema.findField(id) != null && schema.accessorForField(id) != null)
        .map(id -> Term.Column.of(schema, id));
  }

  /** The bytes a row that an index would take. */
  double bytes(IndexChoice index) {
    IndexKind kind = index.kind();
    if (kind != null) {
      return index.terms().stream()
          .mapToDouble(term -> workload.trials().of(Index.implicit(kind, term, false)).bytesARow())
          .sum();
    }
    Stream<Integer> keys =
        index.terms().stream().flatMap(term -> term.inputs().stream()).flatMap(Demand::leafIds);
    return BYTES_OF_A_POSITION
        + Stream.concat(keys, index.include().stream()).mapToDouble(workload::bytes).sum();
  }

  /** One that the table has is paid for already. */
  double price(IndexChoice index) {
    if (index.origin() != IndexChoice.Origin.NEW) {
      return 0;
    }
    double size = bytes(index) / Math.max(Long.BYTES, workload.sample().rowBytes());
    return (index.isSorted() ? PRICE_OF_SORTING : PRICE_OF_BUILDING)
        + PRICE_OF_DOUBLING_THE_SIZE * size;
  }
}
