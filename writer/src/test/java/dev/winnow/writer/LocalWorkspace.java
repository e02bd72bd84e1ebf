package dev.winnow.writer;

import dev.winnow.writer.spill.Workspace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A fixed amount of memory, and a folder to spill to. */
public record LocalWorkspace(Path folder, long memory) implements Workspace {
  @Override
  public long reserve(long bytes) {
    return Math.min(bytes, memory);
  }

  @Override
  public Path newFile() {
    return folder.resolve("spill-" + UUID.randomUUID());
  }

  @Override
  public OutputStream write(Path file) throws IOException {
    return new BufferedOutputStream(Files.newOutputStream(file));
  }

  @Override
  public InputStream read(Path file) throws IOException {
    return new BufferedInputStream(Files.newInputStream(file));
  }
}
