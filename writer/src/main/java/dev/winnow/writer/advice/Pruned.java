package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableSettings;
import dev.winnow.reader.prune.WantedBuckets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Schema;

/** Estimates what an arrangement and some indexes leave of a query's filter. */
final class Pruned {
  /** With fewer, the writer may keep no dictionary. */
  private static final int ROWS_A_DICTIONARY_VALUE = 4;

  private final Workload workload;
  private final Arrangement arrangement;
  private final Map<Filter.Leaf, Spread> spreads = new IdentityHashMap<>();
  private final Map<Filter, Survivors> buckets = new IdentityHashMap<>();

  Pruned(Workload workload, Arrangement arrangement) {
    this.workload = workload;
    this.arrangement = arrangement;
  }

  /** The files that the manifests do not rule out. */
  double files(Question question) {
    return by(question, leaf -> spread(leaf).within(leaf.term() instanceof Term.Column, false, 1))
        .files(arrangement);
  }

  /** The rows in the granules that hold a match, as no pruning could better. */
  double rowsWithMatches(Question question) {
    Survivors matches = by(question, leaf -> spread(leaf).exactly());
    if (question.lift() == 1) {
      return matches.rowsRead(arrangement, false);
    }
    // The order of the rows may account for the lift already, but no test lets more through than it
    // does alone.
    return question.required().stream()
        .mapToDouble(leaf -> spread(leaf).exactly().rowsRead(arrangement, false))
        .reduce(matches.denser(question.lift()).rowsRead(arrangement, false), Math::min);
  }

  /** What is left by the indexes, and by a sorted one that finds the rows of some leaves. */
  Survivors candidates(Question question, List<IndexChoice> indexes, List<Filter.Leaf> found) {
    PrimaryKey key = workload.sample().table().primaryKey();
    boolean isLookup = key != null && key.columns().stream().allMatch(question::fixes);
    Survivors left =
        by(
            question,
            leaf ->
                found.contains(leaf)
                        || (key != null && isLookup && key.columns().contains(leaf.term()))
                    ? spread(leaf).exactly()
                    : of(leaf, indexes));
    Filter.Leaf top = question.top();
    return top == null ? left : left.and(spread(top).within(true, false, 1));
  }

  private Survivors of(Filter.Leaf leaf, List<IndexChoice> indexes) {
    Spread spread = spread(leaf);
    Schema schema = workload.schema();
    if (leaf.term() instanceof Term.Expression
        && arrangement.keys().spec().identitySourceIds().stream()
            .anyMatch(id -> leaf.isDecidedBy(Term.Column.of(schema, id)))) {
      return spread.exactly();
    }
    boolean hasBounds = leaf.term() instanceof Term.Column;
    double falseShare = 1;
    for (IndexChoice choice : indexes) {
      Index index = workload.serving(choice, leaf);
      if (index == null) {
        continue;
      } else if (index.kind() instanceof BitmapKind) {
        return spread.exactly();
      } else if (index.kind() instanceof MinMaxKind) {
        hasBounds = true;
      } else if (index.kind() instanceof SetKind && !spread.isScattered()) {
        // The trial's granules each span many real ones, and so overflow where those would not.
        falseShare = 0;
      } else {
        falseShare *= workload.trials().of(index).falseShares().getOrDefault(leaf, 1.0);
      }
    }
    return spread.within(hasBounds, hasDictionary(leaf), falseShare);
  }

  /** Whether a file is skipped unless one of its values passes. */
  private boolean hasDictionary(Filter.Leaf leaf) {
    Term.Column column = leaf.term().inputs().get(0);
    double rows = arrangement.rowsAFile();
    return leaf.isDecidedBy(column)
        && workload.sample().table().settings().dictionary(column.fieldId())
            != TableSettings.Mode.OFF
        && workload.sample().term(column).distinctAmong(rows) * ROWS_A_DICTIONARY_VALUE <= rows;
  }

  private Survivors by(Question question, Function<Filter.Leaf, Survivors> byLeaf) {
    Survivors wanted = buckets.computeIfAbsent(question.filter(), unused -> bucketsOf(question));
    return Survivors.of(question.filter(), arrangement.cells(), byLeaf).and(wanted);
  }

  /** Skipping buckets loses no match, so the matches are that much denser in the others. */
  private Survivors bucketsOf(Question question) {
    Survivors wanted = wantedBuckets(question.filter());
    double share = wanted.rowsRead(arrangement, false) / arrangement.tableRows();
    List<Term.Column> key = arrangement.keys().layout().distributionKey();
    if (share > 0 && !key.isEmpty()) {
      question
          .required(key.get(0))
          .ifPresent(
              leaf -> spreads.put(leaf, new Spread(arrangement, workload.leaf(leaf), share)));
    }
    return wanted;
  }

  private Survivors wantedBuckets(Filter filter) {
    Map<Integer, BitSet> byLayout = new HashMap<>();
    double[] wanted = new double[arrangement.cells()];
    for (int cell = 0; cell < wanted.length; cell++) {
      Arrangement.File file = arrangement.files().get(arrangement.fileOf(cell));
      Layout layout = file.layout();
      boolean isWanted =
          layout == null
              || byLayout
                  .computeIfAbsent(layout.id(), id -> WantedBuckets.of(filter, layout))
                  .get(file.bucket());
      wanted[cell] = isWanted ? 1 : 0;
    }
    return Survivors.ofGranules(wanted, wanted);
  }

  private Spread spread(Filter.Leaf leaf) {
    return spreads.computeIfAbsent(leaf, unused -> new Spread(arrangement, workload.leaf(leaf), 1));
  }
}
