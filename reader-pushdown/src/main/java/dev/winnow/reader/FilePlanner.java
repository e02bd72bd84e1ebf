package dev.winnow.reader;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.reader.aggregate.IndexAnswer;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.RowPruner;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.prune.Selectivity;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.rows.ScanSpec;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Probes the indexes of files while planning, and estimates the rows and the work in each. */
final class FilePlanner {
  /** Bitmaps count this many rows in the time that one page takes. */
  private static final int BITMAP_ROWS_A_PAGE = 8192;

  static final int PAGES_TO_OPEN_A_FILE = 2;

  private final ScanSpec spec;
  private final ScanCounters counters;
  private final int resultColumns;

  FilePlanner(ScanSpec spec, ScanCounters counters) {
    this.spec = spec;
    this.counters = counters;
    this.resultColumns = leafColumns(spec.query().resultInputs());
  }

  /** Plans a file from its indexes, or gives null if they rule it out. */
  @Nullable PlannedFile probe(FileEntry entry, ScanFile file) {
    Storage storage = spec.storage();
    try (FileIndexes indexes = file.openIndexes(storage)) {
      Candidates candidates = spec.liveCandidates(file, indexes, counters);
      if (candidates.rows().isEmpty()) {
        return null;
      }
      RoaringBitmap certain = candidates.certain();
      RoaringBitmap toRead = candidates.rows();
      long otherWork = 0;
      Aggregation aggregation = spec.query().aggregation();
      if (aggregation != null) {
        IndexAnswer answer =
            new IndexAnswer(aggregation, indexes, certain, file.stored().rowCount());
        toRead = answer.unanswered(toRead);
        otherWork = answer.bitmapRows() / BITMAP_ROWS_A_PAGE;
      }
      List<Filter> open =
          candidates.residuals().stream()
              .map(residual -> spec.pruner().conjuncts().get(residual.conjunct()).filter())
              .toList();
      int rows = candidates.rows().getCardinality();
      int known = certain.getCardinality();
      double share = Selectivity.of(open, entry);
      long likely = known + Math.round(Math.ceil((rows - known) * share));
      long pages = otherWork + pages(entry, file, toRead, open);
      return planned(entry, file, candidates, rows, known, likely, pages);
    }
  }

  /** Plans a file from its manifest entry alone. */
  PlannedFile assume(FileEntry entry, ScanFile file) {
    int rows = file.possibleRows();
    boolean isOpen = RowPruner.needsProbes(file);
    List<Filter> open = isOpen ? spec.query().filter().conjuncts() : List.of();
    long likely = Math.round(Math.ceil(rows * Selectivity.of(open, entry)));
    RoaringBitmap toRead =
        Objects.requireNonNullElse(file.within(), RoaringBitmap.bitmapOfRange(0, rows));
    long pages = pages(entry, file, toRead, open);
    long known = isOpen ? 0 : Math.max(0, rows - entry.deletedRows());
    return planned(entry, file, null, rows, known, likely, pages);
  }

  private static PlannedFile planned(
      FileEntry entry,
      ScanFile file,
      @Nullable Candidates candidates,
      long rows,
      long known,
      long likely,
      long pages) {
    long live = file.stored().rowCount() - entry.deletedRows();
    return new PlannedFile(
        entry, file, candidates, Math.min(rows, live), known, Math.min(likely, live), pages);
  }

  private long pages(FileEntry entry, ScanFile file, RoaringBitmap rows, List<Filter> open) {
    List<Term.Column> onlyFiltered =
        open.stream()
            .flatMap(Filter::leaves)
            .flatMap(leaf -> leaf.term().inputs().stream())
            .distinct()
            .filter(column -> !spec.query().resultInputs().contains(column))
            .toList();
    // A top-N reads its other columns for a few rows only.
    int others = spec.query().order().isEmpty() ? resultColumns : 1;
    long pages = granules(rows, file) * (leafColumns(onlyFiltered) + others);
    if (pages > 0 && DataFileName.isRowFile(file.stored().location())) {
      pages = RowStorage.pages(entry, rows);
    }
    return pages == 0 ? 0 : pages + PAGES_TO_OPEN_A_FILE;
  }

  /** Counts the granules of a few rows, and bounds those of many by their span. */
  private static long granules(RoaringBitmap rows, ScanFile file) {
    if (rows.isEmpty()) {
      return 0;
    }
    int span = rows.last() / file.granuleRows() - rows.first() / file.granuleRows() + 1;
    boolean isSolid = rows.getCardinality() > (span - 2L) * file.granuleRows();
    return isSolid ? span : Granules.touchedBy(rows, file.granuleRows()).length;
  }

  private static int leafColumns(List<Term.Column> columns) {
    int leaves = 0;
    for (Term.Column column : columns) {
      leaves +=
          column.type().isPrimitiveType()
              ? 1
              : TypeUtil.getProjectedIds(Types.StructType.of(column.field())).size();
    }
    return leaves;
  }
}
