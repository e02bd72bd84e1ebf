package dev.winnow.reader.manifest;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;

/** Lists the data files of a snapshot, each with its deletion vector. */
public final class LiveFiles {
  private static final int BYTES_OF_A_FILE = 600;
  private static final int BYTES_OF_A_COLUMN = 400;

  /** Partition values are read in the types of their columns, which may have been widened since. */
  private record SnapshotKey(String manifestList, List<Types.StructType> partitionTypes) {}

  private record ManifestKey(String location, Types.StructType partitionType) {}

  private LiveFiles() {}

  /** The files of the version's snapshot, oldest manifest first. */
  public static List<FileEntry> of(TableVersion table) {
    Snapshot snapshot = table.snapshot();
    if (snapshot == null) {
      return List.of();
    }
    Map<Integer, PartitionSpec> specs = table.specs();
    return SharedCache.get(
        new SnapshotKey(
            snapshot.manifestListLocation(),
            specs.values().stream().map(PartitionSpec::partitionType).toList()),
        () -> list(table, snapshot, specs),
        files -> files.stream().mapToLong(file -> heapBytes(file.data())).sum());
  }

  private static List<FileEntry> list(
      TableVersion table, Snapshot snapshot, Map<Integer, PartitionSpec> specs) {
    Map<String, DeleteFile> deletes = new HashMap<>();
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      PartitionSpec spec = Objects.requireNonNull(specs.get(manifest.partitionSpecId()));
      for (DeleteFile file :
          read(
              manifest,
              spec,
              () -> ManifestFiles.readDeleteManifest(manifest, table.io(), specs))) {
        if (file.content() == FileContent.EQUALITY_DELETES) {
          throw unreadable(file, "holds equality deletes");
        }
        if (file.format() != FileFormat.PUFFIN) {
          throw unreadable(file, "holds position deletes that are not a deletion vector");
        }
        deletes.put(file.referencedDataFile(), file);
      }
    }
    List<FileEntry> entries = new ArrayList<>();
    List<ManifestFile> newestFirst = snapshot.dataManifests(table.io());
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      ManifestFile manifest = newestFirst.get(i);
      PartitionSpec spec = Objects.requireNonNull(specs.get(manifest.partitionSpecId()));
      for (DataFile file :
          read(manifest, spec, () -> ManifestFiles.read(manifest, table.io(), specs))) {
        if (file.format() != FileFormat.PARQUET && DataFileName.parse(file.location()) == null) {
          throw unreadable(file, "is another engine's " + file.format() + " file, not Parquet");
        }
        entries.add(FileEntry.of(file, spec, deletes.get(file.location())));
      }
    }
    return List.copyOf(entries);
  }

  private static <F extends ContentFile<F>> List<F> read(
      ManifestFile manifest, PartitionSpec spec, Supplier<ManifestReader<F>> opener) {
    return SharedCache.get(
        new ManifestKey(manifest.path(), spec.partitionType()),
        () -> readWhole(manifest, opener),
        files -> files.stream().mapToLong(LiveFiles::heapBytes).sum());
  }

  private static <F extends ContentFile<F>> List<F> readWhole(
      ManifestFile manifest, Supplier<ManifestReader<F>> opener) {
    List<F> files = new ArrayList<>();
    try (ManifestReader<F> reader = opener.get()) {
      reader.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
    // Avro takes a file that ends between two blocks for a whole one.
    int listed = manifest.addedFilesCount() + manifest.existingFilesCount();
    if (files.size() != listed) {
      throw new DamagedFileException(
          manifest.path(), "it holds " + files.size() + " of its " + listed + " files");
    }
    return files;
  }

  private static long heapBytes(ContentFile<?> file) {
    int columns = file.valueCounts() == null ? 0 : file.valueCounts().size();
    return BYTES_OF_A_FILE + (long) BYTES_OF_A_COLUMN * columns;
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
