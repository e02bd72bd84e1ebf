package dev.winnow.reader.manifest;

import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.TableVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;

/** Lists the data files of a snapshot, each with its deletion vector. */
public final class LiveFiles {
  /** So many bytes are worth decoding on several cores. */
  private static final int LARGE_MANIFESTS = 1 << 20;

  private static final int BYTES_OF_A_VECTOR = 900;
  private static final int BYTES_OF_A_MAP_ENTRY = 48;

  /** Partition values are read in the types of their columns, which may have been widened since. */
  private record ManifestKey(String location, Types.StructType partitionType) {}

  private record DeletesKey(List<ManifestKey> manifests) {}

  private final TableVersion table;
  private final Map<Integer, PartitionSpec> specs;

  private LiveFiles(TableVersion table) {
    this.table = table;
    this.specs = table.specs();
  }

  /** The files of the version's snapshot, oldest manifest first. */
  public static FileList of(TableVersion table) {
    Snapshot snapshot = table.snapshot();
    if (snapshot == null) {
      return new FileList(List.of(), Map.of(), Map.of(), null);
    }
    LiveFiles files = new LiveFiles(table);
    List<ManifestFile> data = new ArrayList<>(snapshot.dataManifests(table.io()));
    Collections.reverse(data);
    List<ManifestFile> deletes = snapshot.deleteManifests(table.io());
    return new FileList(
        files.cached(data, files::readData, Manifest::heapBytes),
        SharedCache.get(
            new DeletesKey(deletes.stream().map(files::key).toList()),
            () -> files.byDataFile(deletes),
            vectors -> (long) BYTES_OF_A_MAP_ENTRY * vectors.size()),
        files.specs,
        table.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  /** Manifests that are not cached are read side by side. */
  private <T> List<T> cached(
      List<ManifestFile> manifests, Function<ManifestFile, T> reader, ToLongFunction<T> heapBytes) {
    long missing =
        manifests.stream()
            .filter(manifest -> SharedCache.find(key(manifest)) == null)
            .mapToLong(ManifestFile::length)
            .sum();
    boolean isSlow = missing > (Storage.isRemote(table.location()) ? 0 : LARGE_MANIFESTS);
    return Overlap.map(
        isSlow,
        manifests,
        manifest -> SharedCache.get(key(manifest), () -> reader.apply(manifest), heapBytes));
  }

  private ManifestKey key(ManifestFile manifest) {
    return new ManifestKey(manifest.path(), spec(manifest).partitionType());
  }

  private PartitionSpec spec(ManifestFile manifest) {
    return Objects.requireNonNull(specs.get(manifest.partitionSpecId()));
  }

  private Manifest readData(ManifestFile manifest) {
    return Manifest.of(
        ManifestEntries.read(
            manifest,
            () -> ManifestFiles.read(manifest, table.io(), specs),
            file -> {
              FileEntry entry = FileEntry.of(file, spec(manifest), null);
              if (file.format() != FileFormat.PARQUET && entry.name() == null) {
                throw unreadable(
                    file, "is another engine's " + file.format() + " file, not Parquet");
              }
              return entry.compact();
            }));
  }

  private Map<String, DeleteFile> byDataFile(List<ManifestFile> manifests) {
    Map<String, DeleteFile> vectors = new HashMap<>();
    cached(manifests, this::readDeletes, files -> (long) BYTES_OF_A_VECTOR * files.size())
        .forEach(files -> files.forEach(file -> vectors.put(file.referencedDataFile(), file)));
    return vectors;
  }

  private List<DeleteFile> readDeletes(ManifestFile manifest) {
    return ManifestEntries.read(
        manifest,
        () -> ManifestFiles.readDeleteManifest(manifest, table.io(), specs),
        file -> {
          if (file.content() == FileContent.EQUALITY_DELETES) {
            throw unreadable(file, "holds equality deletes");
          }
          if (file.format() != FileFormat.PUFFIN) {
            throw unreadable(file, "holds position deletes that are not a deletion vector");
          }
          return file;
        });
  }

  private static UnsupportedOperationException unreadable(ContentFile<?> file, String reason) {
    return new UnsupportedOperationException(
        "Winnow cannot read "
            + file.location()
            + ", which "
            + reason
            + "; rewrite the table's data files with the engine that wrote it");
  }
}
