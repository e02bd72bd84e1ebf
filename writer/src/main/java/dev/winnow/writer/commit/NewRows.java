package dev.winnow.writer.commit;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowCounts;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.key.KeyCheck;
import dev.winnow.writer.key.KeyEnforcer;
import dev.winnow.writer.key.Outcome;
import dev.winnow.writer.key.Positions;
import dev.winnow.writer.key.TombstoneChange;
import dev.winnow.writer.key.Tombstones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The files that a commit brings. For each attempt it settles which of their rows stay, what they
 * displace under a primary key, and what the snapshot's summary says of that.
 */
final class NewRows {
  private final TableVersion written;
  private final List<FileEntry> files;
  private final KeyEnforcer enforcer;
  private final List<DataFile> kept = new ArrayList<>();
  private final Map<String, String> summary = new HashMap<>();
  private final long updatedRows;
  private @Nullable TombstoneChange tombstones;

  /** Some rows are given as updated exactly if a statement such as MERGE made the files. */
  NewRows(
      TableVersion written,
      List<DataFile> added,
      KeyCheck.Engine engine,
      @Nullable Long updatedRows) {
    this.written = written;
    this.files =
        added.stream()
            .map(
                file ->
                    FileEntry.of(
                        file,
                        Tombstones.holds(written, file.location())
                            ? PartitionSpec.unpartitioned()
                            : written.metadata().spec(),
                        null))
            .toList();
    this.enforcer = new KeyEnforcer(written, files, engine, updatedRows != null);
    this.updatedRows = updatedRows == null ? 0 : updatedRows;
  }

  /**
   * Adds to a removal the rows that lose their key, and returns the metadata to build on.
   *
   * @param metadata the latest, with the write's own changes
   */
  TableMetadata settle(TableVersion latest, TableMetadata metadata, Removal removed) {
    kept.clear();
    summary.clear();
    PrimaryKey key = written.primaryKey();
    String list = removed.isEverything() ? "" : Tombstones.listOf(latest);
    Outcome outcome = new Outcome();
    if (key != null && !files.isEmpty()) {
      TableVersion table = withRules(latest.withMetadata(metadata), key);
      TombstoneChange change = new TombstoneChange(table, removed.isEverything());
      tombstones = change;
      outcome = enforcer.check(table, change.inForce(), removed.positions());
      list = change.add(files.stream().filter(this::isDeletes).map(FileEntry::stored).toList());
      for (FileEntry file : LiveFiles.of(latest)) {
        removed.add(file, outcome.replaced().of(file.data().location()));
        removed.add(file, outcome.deleted().of(file.data().location()));
      }
    }
    long gone = removed.rowCount();
    long added = keepLiving(outcome.dropped(), removed);
    long replaced = Math.min(added, outcome.replaced().count() + updatedRows);
    summary.put(RowCounts.INSERTED, Long.toString(added - replaced));
    summary.put(RowCounts.REPLACED, Long.toString(replaced));
    summary.put(RowCounts.DELETED, Long.toString(gone - replaced));
    if (metadata.properties().containsKey(Tombstones.LIST)
        || (key != null && key.sequence() != null)) {
      summary.put(Tombstones.LIST, list);
    }
    return list.equals(metadata.properties().getOrDefault(Tombstones.LIST, ""))
        ? metadata
        : TableMetadata.buildFrom(metadata).setProperties(Map.of(Tombstones.LIST, list)).build();
  }

  /** The version with the retention that the write asked for, if its files still fit the rules. */
  private static TableVersion withRules(TableVersion table, PrimaryKey asked) {
    PrimaryKey key = table.primaryKey();
    if (key == null
        || !PrimaryKey.format(key.columnsAndSequence())
            .equals(PrimaryKey.format(asked.columnsAndSequence()))) {
      throw new ConcurrentWriteException(table.location(), "changed the sequence_column");
    }
    return table.withSettings(
        Map.of(
            PrimaryKey.TOMBSTONE_RETENTION, Long.toString(asked.tombstoneRetention().toSeconds())));
  }

  /** Keeps each data file in which a row stays, and returns how many rows stay. */
  private long keepLiving(Positions dropped, Removal removed) {
    long rows = 0;
    for (FileEntry file : files) {
      RoaringBitmap lost = dropped.of(file.data().location());
      if (!isDeletes(file) && lost.getCardinality() < file.stored().rowCount()) {
        kept.add(file.data());
        removed.add(file, lost);
        rows += file.stored().rowCount() - lost.getCardinality();
      }
    }
    return rows;
  }

  private boolean isDeletes(FileEntry file) {
    return Tombstones.holds(written, file.data().location());
  }

  /** The files that hold rows, whether or not those stay. */
  List<FileEntry> dataFiles() {
    return files.stream().filter(file -> !isDeletes(file)).toList();
  }

  List<DataFile> kept() {
    return kept;
  }

  Map<String, String> summary() {
    return summary;
  }

  boolean changesTombstonesOf(TableVersion latest) {
    return !summary.getOrDefault(Tombstones.LIST, "").equals(Tombstones.listOf(latest));
  }

  /** Forgets an attempt that certainly was not committed, and deletes what it wrote. */
  void discardAttempt() {
    kept.clear();
    if (tombstones != null) {
      tombstones.discard();
      tombstones = null;
    }
  }

  /** Deletes the files that the last attempt did not use. */
  void deleteUnused() {
    Set<String> used = kept.stream().map(DataFile::location).collect(Collectors.toSet());
    WritePlan plan = WritePlan.of(written);
    for (FileEntry file : files) {
      if (!used.contains(file.data().location())
          && (tombstones == null || !tombstones.keeps(file.stored()))) {
        plan.deleteFile(file.data().location());
      }
    }
  }
}
