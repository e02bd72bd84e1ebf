package dev.winnow.reader.stream;

import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.manifest.RowCounts;
import dev.winnow.reader.query.Query;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;

/**
 * One version of a table as a log of appended files. Compactions add nothing to it.
 *
 * @param skipsChanges whether to pass over commits that change or delete rows, rather than fail
 * @param skipsExpired whether to pass over snapshots that a vacuum has taken, rather than fail
 */
public record AppendLog(TableVersion table, boolean skipsChanges, boolean skipsExpired) {
  public static final String SKIP_CHANGES = "skipChangeCommits";
  public static final String SKIP_EXPIRED = "skipExpiredSnapshots";

  /** Where the batch after a position ends: at that very position if there is nothing new. */
  public StreamPosition next(StreamPosition from, BatchLimit limit) {
    Snapshot current = table.snapshot();
    requireSameTable(from);
    if (current == null) {
      return from;
    }
    StreamPosition start = from.isAtStart() ? StreamPosition.of(table, current, true, 0) : from;
    StreamPosition end = from;
    BatchLimit left = limit;
    boolean isEmpty = true;
    for (Snapshot snapshot : unread(start, current)) {
      boolean isFirst = snapshot.snapshotId() == start.snapshotId();
      boolean isWhole = isFirst && start.isWhole();
      if (!isWhole && !isEmpty && changesRows(snapshot) && !skipsChanges) {
        // The rows before the change are delivered first.
        return end;
      }
      List<FileEntry> files = files(snapshot, isWhole);
      for (int file = isFirst ? start.files() : 0; file < files.size(); file++) {
        left = left == null ? null : left.after(files.get(file));
        if (left == null && !isEmpty) {
          return file == 0 ? end : StreamPosition.of(table, snapshot, isWhole, file);
        }
        isEmpty = false;
      }
      end = StreamPosition.of(table, snapshot, isWhole, StreamPosition.ALL);
    }
    return end;
  }

  /** The scans that return the rows between two positions. */
  public List<ScanPlan> scans(StreamPosition from, StreamPosition to, List<Term.Column> columns) {
    requireSameTable(from);
    Snapshot last = table.metadata().snapshot(to.snapshotId());
    if (last == null) {
      requireSkipsExpired(to.snapshotId());
      return List.of();
    }
    // The first batch lies within the snapshot that was current then.
    StreamPosition start = from.isAtStart() ? StreamPosition.of(table, last, true, 0) : from;
    List<ScanPlan> scans = new ArrayList<>();
    for (Snapshot snapshot : unread(start, last)) {
      boolean isFirst = snapshot.snapshotId() == start.snapshotId();
      List<FileEntry> files = files(snapshot, isFirst && start.isWhole());
      int end =
          snapshot.equals(last) && to.files() != StreamPosition.ALL ? to.files() : files.size();
      List<FileEntry> wanted = files.subList(Math.min(end, isFirst ? start.files() : 0), end);
      if (!wanted.isEmpty()) {
        scans.add(
            ScanPlan.of(table.withRowsOf(snapshot), new Query(columns, RowColumn.inFiles(wanted))));
      }
    }
    return scans;
  }

  /** The snapshots, oldest first and up to one, that are not wholly read. */
  private List<Snapshot> unread(StreamPosition from, Snapshot last) {
    Deque<Snapshot> unread = new ArrayDeque<>();
    Long id = last.snapshotId();
    Snapshot snapshot = last;
    while (snapshot != null && snapshot.sequenceNumber() > from.sequenceNumber()) {
      unread.addFirst(snapshot);
      id = snapshot.parentId();
      snapshot = id == null ? null : table.metadata().snapshot(id);
    }
    boolean follows = id != null && id == from.snapshotId();
    if (!follows && id != null && snapshot == null) {
      requireSkipsExpired(id);
    } else if (!follows) {
      requireSkipsChanges(
          "it was "
              + (id == null ? "replaced" : "rolled back")
              + " after snapshot "
              + from.snapshotId());
    } else if (from.files() != StreamPosition.ALL && snapshot != null) {
      unread.addFirst(snapshot);
    } else if (from.files() != StreamPosition.ALL) {
      requireSkipsExpired(from.snapshotId());
    }
    return List.copyOf(unread);
  }

  /** Oldest first, and in the same order each time. */
  private List<FileEntry> files(Snapshot snapshot, boolean isWhole) {
    if (!isWhole && changesRows(snapshot)) {
      requireSkipsChanges("snapshot " + snapshot.snapshotId() + " changed or deleted rows");
      return List.of();
    } else if (!isWhole && snapshot.operation().equals(DataOperations.REPLACE)) {
      return List.of();
    }
    return LiveFiles.of(table.withRowsOf(snapshot)).stream()
        .filter(file -> isWhole || file.data().fileSequenceNumber() == snapshot.sequenceNumber())
        .sorted(
            Comparator.comparing((FileEntry file) -> file.data().fileSequenceNumber())
                .thenComparing(file -> file.data().location()))
        .toList();
  }

  /** An upsert of new keys alone is an append, whatever Iceberg calls it. */
  private static boolean changesRows(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    return !snapshot.operation().equals(DataOperations.APPEND)
        && !snapshot.operation().equals(DataOperations.REPLACE)
        && !("0".equals(summary.get(RowCounts.REPLACED))
            && "0".equals(summary.get(RowCounts.DELETED)));
  }

  private void requireSameTable(StreamPosition position) {
    if (!position.table().equals(table.metadata().uuid())) {
      throw new IllegalStateException(
          "The checkpoint is that of another table than the one now at "
              + table.location()
              + "; start the stream with a new checkpoint");
    }
  }

  private void requireSkipsChanges(String change) {
    if (!skipsChanges) {
      throw new IllegalStateException(
          "A stream delivers only appended rows, and cannot go on with %s: %s. Set the option %s to true to pass over such commits, or start again with a new checkpoint"
              .formatted(table.location(), change, SKIP_CHANGES));
    }
  }

  private void requireSkipsExpired(long snapshotId) {
    if (!skipsExpired) {
      throw new IllegalStateException(
          "The stream has not read snapshot %d of %s, which has expired. Set the option %s to true to go on without its rows, or start again with a new checkpoint"
              .formatted(snapshotId, table.location(), SKIP_EXPIRED));
    }
  }
}
