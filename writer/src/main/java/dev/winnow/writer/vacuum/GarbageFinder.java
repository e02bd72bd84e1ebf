package dev.winnow.writer.vacuum;

import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.commit.Uncommitted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks a table's own folder for files that no kept snapshot uses. One goes at once if it is known
 * to have been committed, and else only when no commit could add it any more.
 */
final class GarbageFinder {
  private static final Logger LOG = LoggerFactory.getLogger(GarbageFinder.class);

  private final TableVersion table;
  private final FileStore files;
  private final References used;
  private final References expired;
  private final Map<String, Long> expiredLists = new HashMap<>();
  private final Instant abandoned = Instant.now().minus(Uncommitted.GRACE);
  private final List<Garbage> found = new ArrayList<>();

  /** Throws unless all that the kept snapshots use is known. */
  GarbageFinder(TableVersion table, List<Snapshot> kept, List<Snapshot> gone) {
    this.table = table;
    this.files = FileStore.of(table.storage(), table.location());
    this.used = new References(table);
    this.expired = new References(table);
    used.addProperties();
    kept.forEach(used::add);
    for (Snapshot snapshot : gone) {
      expiredLists.put(Storage.nameOf(snapshot.manifestListLocation()), snapshot.snapshotId());
      try {
        expired.add(snapshot);
      } catch (RuntimeException e) {
        LOG.warn(
            "Cannot read expired snapshot {}; its files go once they are old enough",
            snapshot.snapshotId(),
            e);
      }
    }
  }

  /** Old index manifests are kept for queries that began after a time. */
  List<Garbage> find(Instant olderThan) {
    String root = table.location();
    walk(
        root + "/data",
        true,
        (location, name) ->
            judge(
                name.endsWith(".puffin") ? Garbage.Kind.DELETES : Garbage.Kind.DATA,
                location,
                name));
    walk(
        root + "/_tombstones",
        false,
        (location, name) -> judge(Garbage.Kind.TOMBSTONES, location, name));
    walk(root + "/metadata", false, this::judgeMetadata);
    IndexGarbage indexes = new IndexGarbage(table, used, expired, olderThan);
    walk(
        root + "/_winnow",
        false,
        (location, name) ->
            add(indexes.fateOf(location, name), Garbage.Kind.INDEX, location, name));
    RunGarbage runs = new RunGarbage(table, olderThan);
    for (String folder : List.of("", "/data", "/_winnow")) {
      walk(
          root + SortedIndex.FOLDER + folder,
          false,
          (location, name) -> add(runs.fateOf(location, name), Garbage.Kind.INDEX, location, name));
    }
    return found;
  }

  private void judgeMetadata(String location, String name) {
    if (name.endsWith(".avro")) {
      judge(
          expiredLists.containsKey(name) ? Garbage.Kind.SNAPSHOT : Garbage.Kind.MANIFEST,
          location,
          name);
    } else if (name.startsWith(".") && name.endsWith(".tmp")) {
      judge(Garbage.Kind.TEMPORARY, location, name);
    }
  }

  private void judge(Garbage.Kind kind, String location, String name) {
    // Hadoop's local file system keeps a checksum file beside each file.
    String subject = name.replaceFirst("^\\.(.+)\\.crc$", "$1");
    add(Fate.of(used.has(subject), expired.has(subject)), kind, location, name);
  }

  private void add(Fate fate, Garbage.Kind kind, String location, String name) {
    Instant modified = fate == Fate.UNCLAIMED ? files.modifiedAt(location) : null;
    if (fate == Fate.EXPIRED || (modified != null && modified.isBefore(abandoned))) {
      found.add(new Garbage(kind, location, expiredLists.get(name)));
    }
  }

  /** Enters neither a link nor another table. */
  private void walk(String folder, boolean isDeep, BiConsumer<String, String> visitor) {
    List<FileStore.Entry> entries = files.isLink(folder) ? List.of() : files.list(folder);
    if (entries.contains(new FileStore.Entry("metadata", true))
        || entries.contains(new FileStore.Entry("_delta_log", true))) {
      return;
    }
    for (FileStore.Entry entry : entries) {
      String location = folder + "/" + entry.name();
      if (!entry.isFolder()) {
        visitor.accept(location, entry.name());
      } else if (isDeep) {
        walk(location, true, visitor);
      }
    }
  }
}
