package dev.winnow.spark.change;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.write.RowDeletion;
import dev.winnow.writer.commit.Conflicts;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * All that a statement has read of its table. While that holds in a later version, running the
 * statement there would do just the same, so its outcome may be committed on top of that version.
 */
final class Dependencies {
  private final WinnowTable table;
  private final TableVersion start;
  private final ChangeRows rows;
  private final TouchedRows touched;

  /** The newest version whose added rows are known not to matter. */
  private TableVersion checked;

  Dependencies(WinnowTable table, ChangeRows rows, TouchedRows touched) {
    this.table = table;
    this.start = table.baseVersion();
    this.rows = rows;
    this.touched = touched;
    this.checked = start;
  }

  boolean holdIn(TableVersion latest) {
    if (!Conflicts.mayDifferInRows(start, latest)) {
      return otherReadsHoldIn(latest);
    }
    boolean hold =
        follows(latest)
            && matchesAreLiveIn(latest)
            && otherReadsHoldIn(latest)
            && !hasNewMatches(latest);
    checked = latest;
    return hold;
  }

  /** False after a rollback, which may bring rows back. */
  private boolean follows(TableVersion latest) {
    Snapshot earlier = checked.snapshot();
    Snapshot later = latest.snapshot();
    return earlier == null
        || (later != null
            && SnapshotUtil.isAncestorOf(
                later.snapshotId(), earlier.snapshotId(), latest.metadata()::snapshot));
  }

  private boolean matchesAreLiveIn(TableVersion latest) {
    Map<String, RoaringBitmap> missing = touched.matchedIn(start);
    for (FileEntry file : LiveFiles.of(latest)) {
      RoaringBitmap matched = missing.remove(file.data().location());
      if (matched != null
          && file.deletes() != null
          && RoaringBitmap.intersects(
              matched, DeletionVector.of(file.deletes()).rows(latest.storage()))) {
        return false;
      }
    }
    return missing.isEmpty();
  }

  private boolean hasNewMatches(TableVersion latest) {
    Set<String> known =
        LiveFiles.of(checked).stream()
            .map(file -> file.data().location())
            .collect(Collectors.toSet());
    OptionalLong firstNew =
        LiveFiles.of(latest).stream()
            .filter(file -> !known.contains(file.data().location()))
            .mapToLong(file -> file.data().firstRowId())
            .min();
    if (firstNew.isEmpty()) {
      return false;
    }
    TableVersion later = table.movedTo(latest).readVersion();
    if (!later.schema().columns().containsAll(table.readVersion().schema().columns())) {
      // The statement cannot be put to rows of other types.
      return true;
    }
    // Indexes mostly settle it, in far less time than Spark takes to plan a query.
    Filter isNew =
        Filter.in(RowColumn.ADDRESS.column(), ValueSet.atLeast(Value.of(firstNew.getAsLong())));
    Filter wasRead =
        Filter.or(
            rows.scans().stream()
                .filter(Dependencies::isTarget)
                .map(scan -> scan.query().filter())
                .toList());
    Query candidates = new Query(List.of(), Filter.and(List.of(isNew, wasRead)));
    return !ScanPlan.of(later, candidates).files().isEmpty()
        && rows.touchesRowsFrom(firstNew.getAsLong(), later);
  }

  /** A subquery or a source that reads the table depends on every row that passes its filter. */
  private boolean otherReadsHoldIn(TableVersion latest) {
    for (WinnowScan scan : rows.scans()) {
      TableVersion read = scan.version();
      Filter filter = scan.query().filter();
      if (!isTarget(scan)
          && read.location().equals(start.location())
          && !read.isPast()
          && Conflicts.mayDifferInRows(read, latest)
          && !RowDeletion.REMOVALS
              .matching(read, filter)
              .hasSameRowsAs(RowDeletion.REMOVALS.matching(latest, filter))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isTarget(WinnowScan scan) {
    return scan.query().columns().contains(RowColumn.ADDRESS.column());
  }
}
