package dev.winnow.spark.whynot;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.reader.sorted.Coverage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Finds why the layout and the indexes did nothing for the test of one term. */
final class LeafCauses {
  private final TableVersion table;
  private final Trials trials;
  private final Remedies remedies;
  private final Filter whole;

  /** Is given the scan's whole filter. */
  LeafCauses(TableVersion table, Trials trials, Remedies remedies, Filter whole) {
    this.table = table;
    this.trials = trials;
    this.remedies = remedies;
    this.whole = whole;
  }

  Reason of(Filter.Leaf leaf, TableFilter typed, Trials.Matches matches) {
    Reason unfinished = unbuiltIndex(leaf).or(() -> olderFiles(leaf)).orElse(null);
    if (unfinished != null) {
      return unfinished;
    }
    if (typed.implicitCast() != null && leaf.term() instanceof Term.Expression) {
      return new Reason(
          "an implicit cast hides the column: %s; compare it with a value of its own type"
              .formatted(typed.implicitCast()));
    }
    String cause =
        unfitIndex(leaf, matches)
            .or(() -> otherSettings(leaf.term()))
            .or(() -> placeInLayout(leaf))
            .orElseGet(() -> unserved(leaf));
    List<String> statements = remedies.serving(leaf, typed, matches);
    return new Reason(
        matches.granules() > Remedies.FEW_GRANULES
            ? "%s; its matches, %s of the rows, lie in %s of the granules"
                .formatted(
                    cause, Reason.percent(matches.rows()), Reason.percent(matches.granules()))
            : cause,
        statements);
  }

  private Stream<Index> declared() {
    return TableIndexes.of(table).all().stream()
        .filter(
            index ->
                index.name() != null
                    || (index.kind() instanceof BitmapKind && !index.isAutomatic()));
  }

  private Optional<Reason> unbuiltIndex(Filter.Leaf leaf) {
    List<Filter.Leaf> asked =
        Stream.concat(Stream.of(leaf), GeneratedFilters.implied(leaf, table).leaves()).toList();
    for (Index index : declared().filter(each -> asked.stream().anyMatch(each::serves)).toList()) {
      long lacking = trials.probed().stream().filter(file -> lacks(file, index)).count();
      if (lacking > 0) {
        return Optional.of(notBuilt(index.name(), (double) lacking / trials.probed().size()));
      }
    }
    for (SortedIndex index : SortedIndex.of(table)) {
      int lacking = Coverage.of(table, index).uncovered().size();
      if (lacking > 0
          && asked.stream().anyMatch(each -> index.keys().get(0).term().equals(each.term()))) {
        return Optional.of(
            notBuilt(index.name(), Math.min(1, (double) lacking / trials.files().size())));
      }
    }
    return Optional.empty();
  }

  private boolean lacks(FileEntry file, Index index) {
    try (FileIndexes built = TableIndexes.of(table).open(file.stored())) {
      return built.needsBuilding(index);
    }
  }

  private Reason notBuilt(@Nullable String index, double share) {
    return new Reason(
        "%s is not built, or is damaged, for %s of the files"
            .formatted(
                index == null ? "the column's bitmap" : "the index " + index,
                Reason.percent(share)),
        remedies.materialize(index));
  }

  /** Files from before a change of the layout, or from another engine. */
  private Optional<Reason> olderFiles(Filter.Leaf leaf) {
    Layout layout = table.layout();
    PartitionSpec spec = table.metadata().spec();
    Filter implied = GeneratedFilters.implied(leaf, table);
    boolean isArranged =
        Stream.concat(Stream.of(leaf), implied.leaves())
            .map(Filter.Leaf::term)
            .anyMatch(
                term ->
                    layout.distributionKey().equals(List.of(term))
                        || layout.segmentKey().indexOf(term) == 0
                        || clustering().indexOf(term) == 0
                        || (term instanceof Term.Column column
                            && !spec.getFieldsBySourceId(column.fieldId()).isEmpty()));
    List<FileEntry> older =
        trials.files().stream()
            .filter(
                file ->
                    file.name() == null
                        || !table.layout(file.name().layoutId()).arrangesLike(layout)
                        || file.spec().specId() != spec.specId())
            .toList();
    double share = (double) Trials.liveRows(older) / Trials.liveRows(trials.files());
    return isArranged && share > 1 - Trials.NEARLY_ALL
        ? Optional.of(
            new Reason(
                Reason.percent(share)
                    + " of the rows were written under an earlier layout, or by another engine",
                remedies.compact()))
        : Optional.empty();
  }

  /** An index that is on the term, and yet of no use. */
  private Optional<String> unfitIndex(Filter.Leaf leaf, Trials.Matches matches) {
    List<Index> onTerm =
        declared()
            .filter(index -> index.name() != null && index.term().equals(leaf.term()))
            .toList();
    for (Index index : onTerm) {
      if (index.serves(leaf)) {
        return Optional.of(
            matches.granules() > Remedies.FEW_GRANULES
                ? "the index %s can skip only whole granules".formatted(index.name())
                : "the %s index %s is too coarse for these values"
                    .formatted(index.kind().name(), index.name()));
      }
    }
    return onTerm.stream()
        .map(index -> whyUnfit(index, leaf))
        .findFirst()
        .or(
            () ->
                SortedIndex.of(table).stream()
                    .filter(
                        index ->
                            index.keys().stream().anyMatch(key -> key.term().equals(leaf.term())))
                    .map(
                        index ->
                            index.keys().get(0).term().equals(leaf.term())
                                ? "the sorted index %s would cost more than a scan, or cannot seek for this test"
                                    .formatted(index.name())
                                : "the sorted index %s begins with %s"
                                    .formatted(index.name(), index.keys().get(0).term().name()))
                    .findFirst());
  }

  private static String whyUnfit(Index index, Filter.Leaf leaf) {
    if (leaf instanceof Filter.Match match && !match.negated()) {
      if (index.kind() instanceof NgramKind grams) {
        return "the pattern has %d characters, and so is shorter than n = %d of the index %s"
            .formatted(Remedies.length(match.pattern()), grams.n(), index.name());
      } else if (index.kind() instanceof TokenKind) {
        return "the pattern holds no whole token, which the index %s needs; has_token searches for one"
            .formatted(index.name());
      }
    }
    return "the %s index %s cannot answer this kind of test"
        .formatted(index.kind().name(), index.name());
  }

  /** The same text may be another expression under the session's settings. */
  private Optional<String> otherSettings(Term term) {
    return Stream.concat(declared().map(Index::term), GeneratedFilters.expressions(table).stream())
        .filter(other -> other.name().equals(term.name()) && !other.equals(term))
        .findFirst()
        .map(
            other ->
                "the table has "
                    + term.name()
                    + " only under another time zone, ANSI mode or other setting than this session's");
  }

  private Optional<String> placeInLayout(Filter.Leaf leaf) {
    List<String> causes = new ArrayList<>();
    List<Term.Column> key = table.layout().distributionKey();
    List<Term.Column> open = key.stream().filter(column -> !isListed(column)).toList();
    if (key.contains(leaf.term()) && !open.isEmpty()) {
      causes.add(
          "a bucket is found only from values for the whole distribution key, and the query lists none for "
              + names(open));
    }
    int position = clustering().indexOf(leaf.term());
    if (position > 0) {
      causes.add(
          "%s does not lead the clustering key: rows are sorted by %s first"
              .formatted(leaf.term().name(), names(clustering().subList(0, position))));
    } else if (position == 0) {
      causes.add(
          "rows are sorted by %s, but its bounds leave this test open in nearly every granule"
              .formatted(leaf.term().name()));
    }
    return causes.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", causes));
  }

  private boolean isListed(Term.Column column) {
    return whole.conjuncts().stream()
        .anyMatch(
            part ->
                part instanceof Filter.In in
                    && in.term().equals(column)
                    && in.values().points(table.layout().bucketCount()) != null);
  }

  private static String unserved(Filter.Leaf leaf) {
    Term term = leaf.term();
    return term instanceof Term.Expression && !(leaf instanceof Filter.AnyElement)
        ? "the expression %s hides %s from the layout, and there is no index on the expression"
            .formatted(term.name(), names(term.inputs()))
        : "there is no index on %s, and the layout does not keep its values together"
            .formatted(term.name());
  }

  private List<Term.Column> clustering() {
    return table.layout().clusteringKey().stream().map(SortColumn::column).toList();
  }

  private static String names(List<Term.Column> columns) {
    return columns.stream().map(Term::name).collect(Collectors.joining(", "));
  }
}
