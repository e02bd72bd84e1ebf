package dev.winnow.reader.manifest;

import dev.winnow.format.io.DamagedFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestReader;

/** Reads the live entries of a manifest, all of them or none. */
public final class ManifestEntries {
  private ManifestEntries() {}

  /** What a function keeps of each entry. Throws if the manifest is missing or damaged. */
  public static <F extends ContentFile<F>, T> List<T> read(
      ManifestFile manifest, Supplier<ManifestReader<F>> opener, Function<F, T> keep) {
    List<T> files = new ArrayList<>();
    try (ManifestReader<F> reader = opener.get()) {
      reader.forEach(file -> files.add(keep.apply(file)));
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
}
