package dev.winnow.writer.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.sorted.Coverage;
import dev.winnow.writer.advice.IndexChoice.Origin;
import dev.winnow.writer.sample.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The indexes that a table has, and what a rewrite would make of them. */
final class PresentIndexes {
  /** So many files are asked how far an index is built. */
  private static final int MAX_FILES = 64;

  /**
   * A rewrite that tasks share out, and later loads, leave files far below the full size. An
   * automatic bitmap is only counted on if it pays in a file of this share of it.
   */
  private static final double SMALL_FILE = 0.125;

  private final Sample sample;
  private final List<IndexChoice> all = new ArrayList<>();

  /** Leaves out the bitmaps of columns other than the given ones. */
  PresentIndexes(Sample sample, Set<Integer> fields) {
    this.sample = sample;
    TableVersion table = sample.table();
    for (IndexDefinition definition : IndexDefinition.of(table)) {
      SortedIndex sorted = SortedIndex.find(table, definition.name());
      List<Index> bound = definition.bind(table);
      if (sorted != null) {
        all.add(
            new IndexChoice(
                Origin.DECLARED,
                definition.name(),
                null,
                sorted.keys().stream().map(SortedIndex.Key::term).toList(),
                definition.include(),
                coverage(Coverage.of(table, sorted))));
      } else if (!bound.isEmpty()) {
        all.add(choice(Origin.DECLARED, bound));
      }
    }
    for (Index index : TableIndexes.of(table).all()) {
      // A declared bitmap has the same part, which would pass for one that paid by itself.
      boolean isMasked =
          index.isAutomatic()
              && all.stream()
                  .anyMatch(each -> each.isBitmapOf(index.term().inputs().get(0).fieldId()));
      if (index.name() == null
          && !isMasked
          && index.kind() instanceof BitmapKind
          && fields.contains(index.term().inputs().get(0).fieldId())) {
        all.add(choice(index.isAutomatic() ? Origin.AUTOMATIC : Origin.LISTED, List.of(index)));
      }
    }
  }

  /** Files that cannot be indexed count as covered, since nothing would change that. */
  private double coverage(Coverage coverage) {
    double missing =
        coverage.uncovered().stream()
            .filter(file -> !coverage.declined().contains(file.stored().location()))
            .mapToLong(file -> file.stored().rowCount())
            .sum();
    return 1 - missing / sample.tableRows();
  }

  private IndexChoice choice(Origin origin, List<Index> indexes) {
    Index first = indexes.get(0);
    List<Sample.Taken> files = sample.taken();
    double built = 0;
    double rows = 0;
    for (int i = 0; i < files.size(); i += (files.size() + MAX_FILES - 1) / MAX_FILES) {
      StoredFile file = files.get(i).file().stored();
      try (FileIndexes present = TableIndexes.of(sample.table()).open(file)) {
        built += present.size(first) == null ? 0 : file.rowCount();
        rows += file.rowCount();
      }
    }
    List<Term> terms = indexes.stream().map(Index::term).toList();
    return new IndexChoice(origin, first.name(), first.kind(), terms, List.of(), built / rows);
  }

  /** As far as they are built now. */
  List<IndexChoice> all() {
    return all;
  }

  /** As far as they are built in the files of an arrangement. */
  List<IndexChoice> in(Arrangement arrangement) {
    if (!arrangement.isRewritten()) {
      return all;
    }
    double rows = arrangement.rowsAFile() * SMALL_FILE;
    return all.stream()
        .filter(
            index ->
                index.origin() != Origin.AUTOMATIC
                    || valuesInAFile(index.terms().get(0), rows, arrangement.keys().layout())
                        <= BitmapKind.mostValues((long) rows))
        .map(index -> index.covering(1))
        .toList();
  }

  /** A bucket has only its share of the distribution key's values. */
  private double valuesInAFile(Term term, double rows, Layout layout) {
    int parts = layout.distributionKey().equals(List.of(term)) ? layout.bucketCount() : 1;
    return sample.term(term).distinctAmong(rows * parts) / parts;
  }
}
