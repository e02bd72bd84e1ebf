package dev.winnow.writer.vacuum;

import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableFolder;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.index.LateIndexes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;

/**
 * Expires snapshots, and removes what nothing refers to. It deletes only what it has found by
 * listing the table's folder, never a location that metadata names: in a copied folder those are
 * the original's.
 *
 * @param olderThan snapshots from before this expire, unless a tag or a branch holds them
 * @param retainLast how many of the newest snapshots stay in any case
 */
public record Vacuum(StoredTable table, Instant olderThan, int retainLast) {
  public static final Duration DEFAULT_AGE = Duration.ofDays(7);

  /** What {@link #run} would remove now. */
  public List<Garbage> dryRun() {
    TableVersion version = table.current();
    Set<Snapshot> expiring = Set.copyOf(expiry().apply());
    Map<Boolean, List<Snapshot>> byExpiry =
        version.metadata().snapshots().stream()
            .collect(Collectors.partitioningBy(expiring::contains));
    return new GarbageFinder(
            version,
            byExpiry.getOrDefault(false, List.of()),
            byExpiry.getOrDefault(true, List.of()))
        .find(olderThan);
  }

  /** Returns what it has removed. */
  public List<Garbage> run() {
    TableVersion before = table.current();
    // While the newest snapshot is unreadable, older ones are the way back.
    LiveFiles.of(before);
    if (!expiry().apply().isEmpty()) {
      expiry().commit();
    }
    // Whatever is committed from here on builds on these snapshots, or brings young files.
    TableVersion after = table.current();
    List<Snapshot> gone =
        before.metadata().snapshots().stream()
            .filter(snapshot -> after.metadata().snapshot(snapshot.snapshotId()) == null)
            .toList();
    List<Garbage> garbage =
        new GarbageFinder(after, after.metadata().snapshots(), gone).find(olderThan);
    Tasks.foreach(garbage)
        .executeWith(ThreadPools.getDeleteWorkerPool())
        .run(file -> table.storage().delete(file.location()));
    forget(garbage);
    new TableFolder(table.storage(), table.location()).deleteOldVersions();
    return garbage;
  }

  private ExpireSnapshots expiry() {
    return table
        .iceberg()
        .expireSnapshots()
        .expireOlderThan(olderThan.toEpochMilli())
        .retainLast(retainLast)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
  }

  /** Keeps the lists of index files from growing with every one that the table has ever had. */
  private void forget(List<Garbage> garbage) {
    Set<String> names =
        garbage.stream().map(file -> Storage.nameOf(file.location())).collect(Collectors.toSet());
    table.update(
        latest ->
            RunLists.forgetting(latest.withMetadata(LateIndexes.forgetting(latest, names)), names));
  }
}
