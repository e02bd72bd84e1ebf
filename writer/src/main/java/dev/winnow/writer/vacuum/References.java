package dev.winnow.writer.vacuum;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.ManifestEntries;
import dev.winnow.writer.key.Tombstones;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;

/**
 * The files that some snapshots use, by the last part of their locations. Names are unique, and
 * unlike whole locations they are the same under every spelling of the table's path.
 */
final class References {
  private final TableVersion table;
  private final Set<String> names = new HashSet<>();
  private final Set<String> stems = new HashSet<>();

  References(TableVersion table) {
    this.table = table;
  }

  /** What a data file's name has in common with those of its own sidecars. */
  static String stemOf(String name) {
    int dot = name.indexOf('.');
    return dot < 0 ? name : name.substring(0, dot);
  }

  boolean has(String name) {
    return names.contains(name);
  }

  boolean hasOwnerOf(String sidecarName) {
    return stems.contains(stemOf(sidecarName));
  }

  /** Adds all that a snapshot uses. Throws if its metadata is missing or damaged. */
  void add(Snapshot snapshot) {
    add(snapshot.manifestListLocation());
    // A copy, because a snapshot keeps its list of manifests once it has read it.
    for (ManifestFile manifest :
        SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(table.io())) {
      if (add(manifest.path())) {
        locationsIn(manifest).forEach(this::addOwner);
      }
    }
    addTombstones(snapshot.summary().getOrDefault(Tombstones.LIST, ""));
  }

  /** Adds what the version uses apart from its snapshots. */
  void addProperties() {
    TableMetadata metadata = table.metadata();
    metadata.statisticsFiles().forEach(file -> add(file.path()));
    metadata.partitionStatisticsFiles().forEach(file -> add(file.path()));
    addTombstones(metadata.property(Tombstones.LIST, ""));
  }

  private List<String> locationsIn(ManifestFile manifest) {
    List<String> onlyPath = List.of(DataFile.FILE_PATH.name());
    return manifest.content() == ManifestContent.DATA
        ? ManifestEntries.read(
            manifest,
            () -> ManifestFiles.read(manifest, table.io(), table.specs()).select(onlyPath),
            ContentFile::location)
        : ManifestEntries.read(
            manifest,
            () ->
                ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())
                    .select(onlyPath),
            ContentFile::location);
  }

  private void addTombstones(String list) {
    if (!list.isEmpty() && add(list)) {
      Tombstones.named(table, list).files().forEach(file -> addOwner(file.stored().location()));
    }
  }

  private void addOwner(String location) {
    add(location);
    stems.add(stemOf(Storage.nameOf(location)));
  }

  private boolean add(String location) {
    return names.add(Storage.nameOf(location));
  }
}
