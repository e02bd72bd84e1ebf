package dev.winnow.writer.fault;

import dev.winnow.writer.spill.Workspace;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Little memory, and a folder to spill to that takes only so many more bytes. */
record SmallDisk(Path folder, AtomicLong space) implements Workspace {
  @Override
  public long reserve(long bytes) {
    return Math.min(bytes, 60_000);
  }

  @Override
  public Path newFile() {
    return folder.resolve(UUID.randomUUID().toString());
  }

  @Override
  public OutputStream write(Path file) throws IOException {
    return new BufferedOutputStream(
        new FilterOutputStream(Files.newOutputStream(file)) {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            if (space.addAndGet(-length) < 0) {
              throw new IOException("No space left on device");
            }
            out.write(bytes, offset, length);
          }
        });
  }

  @Override
  public InputStream read(Path file) throws IOException {
    return Files.newInputStream(file);
  }
}
