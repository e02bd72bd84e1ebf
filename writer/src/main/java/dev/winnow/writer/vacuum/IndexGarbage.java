package dev.winnow.writer.vacuum;

import dev.winnow.format.index.IndexManifest;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableVersion;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides the fate of files in the index folder. One of a kind that it does not know is kept. */
final class IndexGarbage {
  private static final Pattern OWN_SIDECAR =
      Pattern.compile("(w\\d+-b\\d+|keys)-[0-9a-f-]{36}\\..+");

  private final FileStore files;
  private final References used;
  private final References expired;
  private final String manifest;

  /** The data file of each later sidecar, by their names; null if the manifest cannot be read. */
  private final @Nullable Map<String, String> owners;

  /** A manifest from before this has been replaced, or else has lost the race to be committed. */
  private final Instant superseded;

  IndexGarbage(TableVersion table, References used, References expired, Instant olderThan) {
    this.files = FileStore.of(table.storage(), table.location());
    this.used = used;
    this.expired = expired;
    this.manifest = table.metadata().property(IndexManifest.PROPERTY, "");
    String location = TableIndexes.of(table).folder() + manifest;
    this.owners = manifest.isEmpty() ? Map.of() : owners(table, location);
    Instant written = manifest.isEmpty() ? null : files.modifiedAt(location);
    this.superseded = written == null ? Instant.MIN : Collections.min(List.of(written, olderThan));
  }

  private static @Nullable Map<String, String> owners(TableVersion table, String location) {
    Map<String, String> owners = new HashMap<>();
    try {
      IndexManifest.read(table.storage(), location)
          .sidecars()
          .forEach(
              (file, sidecars) -> sidecars.forEach(name -> owners.put(name, Storage.nameOf(file))));
      return owners;
    } catch (DamagedFileException | UncheckedIOException e) {
      return null;
    }
  }

  Fate fateOf(String location, String name) {
    if (OWN_SIDECAR.matcher(name).matches()) {
      return Fate.of(used.hasOwnerOf(name), expired.hasOwnerOf(name));
    } else if (owners == null || name.equals(manifest)) {
      return Fate.KEPT;
    } else if (name.startsWith("late-")) {
      String owner = owners.get(name);
      // A listed sidecar was committed, and so was its data file.
      return owner == null ? Fate.UNCLAIMED : Fate.of(used.has(owner), true);
    } else if (name.startsWith("manifest-")) {
      Instant written = files.modifiedAt(location);
      return Fate.of(false, written != null && written.isBefore(superseded));
    }
    return Fate.KEPT;
  }
}
