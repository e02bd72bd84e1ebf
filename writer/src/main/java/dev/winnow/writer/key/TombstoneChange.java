package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.key.KeyFile;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.writer.batch.BatchBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** What one attempt to commit does to a table's tombstones. */
public final class TombstoneChange {
  /** The committer merges files up to this size itself, so that a steady feed leaves few. */
  private static final long MAX_MERGED_ROWS = 1 << 18;

  private static final long MAX_MERGED_BYTES = 4 << 20;

  /** An older file is merged once it is less than this many times the size of the newer keys. */
  private static final int GROWTH = 4;

  private static final int SMALL_FILE_ROWS = 4096;

  /** Merging delays the expiry of a key by at most this part of the retention. */
  private static final int PERIODS = 8;

  private final TableVersion table;
  private final PrimaryKey key;
  private final long now = System.currentTimeMillis();
  private final Tombstones before;
  private final List<Tombstones.File> files;
  private final List<String> written = new ArrayList<>();

  /**
   * Starts from the tombstones of a version with a primary key.
   *
   * @param forgets whether none of them counts any more
   */
  public TombstoneChange(TableVersion table, boolean forgets) {
    this.table = table;
    this.key = Objects.requireNonNull(table.primaryKey());
    this.before =
        forgets || key.tombstoneRetention().isZero() ? Tombstones.NONE : Tombstones.of(table);
    this.files = new ArrayList<>(before.inForce(table, now));
  }

  /** The files in which new keys must be looked up. */
  public List<KeyFile> inForce() {
    TableIndexes indexes = TableIndexes.of(table);
    return files.stream()
        .map(Tombstones.File::stored)
        .map(file -> new KeyFile(file, List.of(indexes.ownSidecar(file)), null, List.of()))
        .toList();
  }

  /** Adds the files of a commit's deleted keys, and returns the name of the list to commit. */
  public String add(List<StoredFile> deletes) {
    Term.Column sequence = key.sequence();
    if (sequence != null && !deletes.isEmpty() && !key.tombstoneRetention().isZero()) {
      for (StoredFile file : isMergeable(deletes) ? List.of(merge(deletes)) : deletes) {
        files.add(new Tombstones.File(file, sequence.fieldId(), now));
      }
    }
    if (files.isEmpty() || files.equals(before.files())) {
      return files.isEmpty() ? "" : before.list();
    }
    String list = "list-" + UUID.randomUUID() + ".json.gz";
    String location = table.location() + Tombstones.FOLDER + list;
    written.add(location);
    Tombstones.write(table, location, files);
    return list;
  }

  /** Whether the new list has this file. */
  public boolean keeps(StoredFile file) {
    return files.stream().anyMatch(kept -> kept.stored().equals(file));
  }

  /** Deletes what was written for an attempt that certainly was not committed. */
  public void discard() {
    written.forEach(table.storage()::delete);
  }

  private StoredFile merge(List<StoredFile> deletes) {
    List<StoredFile> merged = new ArrayList<>(deletes);
    long period = key.tombstoneRetention().toMillis() / PERIODS;
    while (!files.isEmpty()) {
      Tombstones.File last = files.get(files.size() - 1);
      boolean isWorthIt = last.stored().rowCount() < SMALL_FILE_ROWS + GROWTH * rowCount(merged);
      merged.add(last.stored());
      if (!isWorthIt || last.deletedAt() / period != now / period || !isMergeable(merged)) {
        merged.remove(merged.size() - 1);
        break;
      }
      files.remove(files.size() - 1);
    }
    BatchBuffer keys = new BatchBuffer();
    RowFetcher fetcher = new RowFetcher(table.storage(), key.columnsAndSequence());
    for (StoredFile file : merged) {
      fetcher.fetchAll(
          file,
          (positions, columns) -> keys.add(new StructVector(positions.length, null, columns), 0));
    }
    TableIndexes indexes = TableIndexes.of(table);
    String location =
        table.location() + Tombstones.FOLDER + "keys-" + UUID.randomUUID() + ".parquet";
    written.add(location);
    written.add(indexes.ownSidecar(new StoredFile(location, 0, 0)));
    return new KeyFileWriter(indexes, key, table.settings()).write(location, keys.drain()).file();
  }

  private static boolean isMergeable(List<StoredFile> files) {
    return rowCount(files) <= MAX_MERGED_ROWS
        && files.stream().mapToLong(StoredFile::size).sum() <= MAX_MERGED_BYTES;
  }

  private static long rowCount(List<StoredFile> files) {
    return files.stream().mapToLong(StoredFile::rowCount).sum();
  }
}
