package dev.winnow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Hard links to a table's files as they were loaded. No engine changes a file in place. */
record Backup(Path location) {

  void make() throws IOException {
    Path partial = location.resolveSibling(folder().getFileName() + ".partial");
    FileUtils.deleteDirectory(partial.toFile());
    try (Stream<Path> paths = Files.walk(location)) {
      for (Path path : paths.toList()) {
        Path copy = partial.resolve(location.relativize(path));
        if (Files.isDirectory(path)) {
          Files.createDirectories(copy);
        } else {
          Files.createLink(copy, path);
        }
      }
    }
    Files.move(partial, folder());
  }

  /** Undoes the changes of an earlier run, before any engine has seen the table. */
  void restore() throws IOException {
    if (Files.exists(folder())) {
      FileUtils.deleteDirectory(location.toFile());
      Files.move(folder(), location);
    }
  }

  private Path folder() {
    return location.resolveSibling("." + location.getFileName() + ".backup");
  }
}
