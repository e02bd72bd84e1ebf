package dev.winnow.writer.commit;

import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowCounts;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.key.Tombstones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Swaps files for others with the same rows. It gives way to every other writer: their deletes are
 * carried over to the new files, and a replacement that they have overtaken is left out.
 */
public final class RewriteCommit {
  /** The key in a snapshot's summary of the target size, if its files are as good as they get. */
  public static final String COMPACTED_TO = "winnow.compacted-to";

  private final StoredTable table;
  private final TableVersion start;
  private final boolean isSettled;
  private final List<Replacement> done = new ArrayList<>();
  private final Set<String> kept = new HashSet<>();
  private @Nullable Attempt attempt;

  /**
   * A commit of files that were read and written at a version.
   *
   * @param isSettled whether to record {@link #COMPACTED_TO}
   */
  public RewriteCommit(StoredTable table, TableVersion start, boolean isSettled) {
    this.table = table;
    this.start = start;
    this.isSettled = isSettled;
  }

  /** Returns what was committed, and deletes the new files that certainly were not. */
  public List<Replacement> commit(List<Replacement> replacements) {
    List<DataFile> written =
        replacements.stream().flatMap(each -> each.written().stream()).toList();
    new Leftovers(this::discardAttempt, () -> deleteUnused(written))
        .deleteAfter(() -> publish(written, replacements));
    return done;
  }

  private void publish(List<DataFile> written, List<Replacement> replacements) {
    table.update(
        latest -> {
          discardAttempt();
          Uncommitted.requireYoung(start, written);
          return nextMetadata(latest, replacements);
        });
  }

  private void deleteUnused(List<DataFile> written) {
    written.stream()
        .map(DataFile::location)
        .filter(file -> !kept.contains(file))
        .forEach(WritePlan.of(start)::deleteFile);
  }

  private void discardAttempt() {
    Attempt lost = attempt;
    attempt = null;
    done.clear();
    kept.clear();
    if (lost != null) {
      lost.discard();
    }
  }

  private TableMetadata nextMetadata(TableVersion latest, List<Replacement> replacements) {
    Snapshot parent = latest.snapshot();
    if (parent == null || !fits(latest)) {
      return latest.metadata();
    }
    Map<String, FileEntry> live = new HashMap<>();
    LiveFiles.of(latest).forEach(file -> live.put(file.data().location(), file));
    Attempt next = new Attempt(latest, latest.metadata());
    try {
      RewriteFiles rewrite = next.table().newRewrite().validateFromSnapshot(parent.snapshotId());
      Removal late = new Removal(latest);
      for (Replacement replacement : replacements) {
        List<RoaringBitmap> deleted = replacement.lateDeletes(latest.storage(), live);
        if (deleted != null) {
          replacement
              .old()
              .forEach(
                  file ->
                      remove(rewrite, Objects.requireNonNull(live.get(file.data().location()))));
          add(rewrite, replacement, deleted, late);
          done.add(replacement);
        }
      }
      if (done.isEmpty()) {
        return latest.metadata();
      }
      // No new file is without a live row, or has a deletion vector yet.
      late.applyTo(next, rewrite::deleteFile, rewrite::deleteFile, rewrite::addFile);
      summary(latest).forEach(rewrite::set);
      rewrite.commit();
    } catch (RuntimeException e) {
      next.discard();
      throw e;
    }
    attempt = next;
    return next.current();
  }

  /** An index that was created meanwhile is promised to cover all rows, and the files lack it. */
  private boolean fits(TableVersion latest) {
    return latest.metadata().uuid().equals(start.metadata().uuid())
        && latest.schema().sameSchema(start.schema())
        && IndexDefinition.of(start).containsAll(IndexDefinition.of(latest));
  }

  private static void remove(RewriteFiles rewrite, FileEntry file) {
    rewrite.deleteFile(file.data());
    if (file.deletes() != null) {
      rewrite.deleteFile(file.deletes());
    }
  }

  private void add(
      RewriteFiles rewrite, Replacement replacement, List<RoaringBitmap> deleted, Removal late) {
    for (int i = 0; i < deleted.size(); i++) {
      DataFile file = replacement.written().get(i);
      if (deleted.get(i).getLongCardinality() < file.recordCount()) {
        rewrite.addFile(file);
        late.add(FileEntry.of(file, start.metadata().spec(), null), deleted.get(i));
        kept.add(file.location());
      }
    }
  }

  private Map<String, String> summary(TableVersion latest) {
    Map<String, String> summary = new HashMap<>();
    Stream.of(RowCounts.INSERTED, RowCounts.REPLACED, RowCounts.DELETED)
        .forEach(key -> summary.put(key, "0"));
    if (latest.metadata().properties().containsKey(Tombstones.LIST)) {
      summary.put(Tombstones.LIST, Tombstones.listOf(latest));
    }
    if (isSettled) {
      summary.put(COMPACTED_TO, Long.toString(start.settings().targetFileSize()));
    }
    return summary;
  }
}
