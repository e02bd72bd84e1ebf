package dev.winnow.writer.fault;

import dev.winnow.format.io.SharedCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files of a folder at one time, to which it can be put back. */
public record FolderImage(Path folder, Map<Path, byte[]> files) {
  public static FolderImage of(Path folder) throws IOException {
    Map<Path, byte[]> files = new TreeMap<>();
    for (Path file : list(folder)) {
      files.put(file, Files.readAllBytes(file));
    }
    return new FolderImage(folder, files);
  }

  /** The files that have come since. */
  public List<Path> added() throws IOException {
    return list(folder).stream().filter(file -> !files.containsKey(file)).toList();
  }

  /** Also makes the process forget all that it has read. */
  public void restore() throws IOException {
    for (Path file : added()) {
      Files.delete(file);
    }
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Path path = file.getKey();
      // A table's version is parsed again only if its file is a new one.
      if (path.toString().endsWith(".json")
          || !Files.exists(path)
          || !Arrays.equals(Files.readAllBytes(path), file.getValue())) {
        Files.createDirectories(path.getParent());
        Files.write(path, file.getValue());
      }
    }
    SharedCache.clear();
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }
}
