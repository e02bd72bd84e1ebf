package dev.winnow.format.index;

import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.sidecar.Sidecar;
import dev.winnow.format.sidecar.SidecarBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The sidecars that were built after their data files. A manifest is never changed: a commit names
 * a new one in a table property.
 *
 * @param sidecars by the data file's location, the names of its later sidecars, oldest first
 */
public record IndexManifest(Map<String, List<String>> sidecars) {
  /** The table property with the name of the current manifest, a file in the index folder. */
  public static final String PROPERTY = "winnow.index-manifest";

  static final IndexManifest EMPTY = new IndexManifest(Map.of());

  private static final String PART = "sidecars";

  /** The manifest at a location. It throws if that is missing or damaged. */
  public static IndexManifest read(Storage storage, String location) {
    try (Sidecar file = new Sidecar(storage, location, owner(location))) {
      Part part = file.part(PART);
      return part == null
          ? EMPTY
          : file.decode(() -> part.head(IndexManifest::decode, IndexManifest::retainedBytes));
    }
  }

  private static IndexManifest decode(ByteSource head) {
    Map<String, List<String>> sidecars = new HashMap<>();
    for (int left = head.readCount(); left > 0; left--) {
      String dataFile = head.readString();
      sidecars.put(dataFile, Stream.generate(head::readString).limit(head.readCount()).toList());
    }
    return new IndexManifest(sidecars);
  }

  public void write(Storage storage, String location) {
    PartBuilder part = new PartBuilder();
    part.head().writeVarint(sidecars.size());
    new TreeMap<>(sidecars)
        .forEach(
            (dataFile, names) -> {
              part.head().writeString(dataFile);
              part.head().writeVarint(names.size());
              names.forEach(part.head()::writeString);
            });
    SidecarBuilder file = new SidecarBuilder();
    file.add(PART, part);
    file.write(storage, location, owner(location));
  }

  /** A manifest belongs to no data file, so it is its own owner. */
  private static StoredFile owner(String location) {
    return new StoredFile(location, 0, 0);
  }

  private long retainedBytes() {
    return sidecars.entrySet().stream()
        .mapToLong(entry -> entry.getKey().length() + 128L * (1 + entry.getValue().size()))
        .sum();
  }
}
