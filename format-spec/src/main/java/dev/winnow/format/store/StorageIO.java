package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Lets Iceberg's library reach files through a {@link Storage}, and seals its manifests. */
public final class StorageIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final Storage storage;

  public StorageIO(Storage storage) {
    this.storage = storage;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new StorageInputFile(storage, location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new StorageOutputFile(storage, location);
  }

  @Override
  public void deleteFile(String location) {
    storage.delete(location);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  /** Whether a location is that of a manifest or a manifest list. */
  static boolean isManifest(String location) {
    return location.endsWith(".avro")
        && location.startsWith("/metadata/", location.lastIndexOf('/') - "/metadata".length());
  }
}
