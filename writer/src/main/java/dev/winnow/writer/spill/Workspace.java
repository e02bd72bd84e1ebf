package dev.winnow.writer.spill;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;

/** What the engine lets one writing task use. */
public interface Workspace {
  /** Asks to hold this many bytes of heap in all, and returns how many the task may now hold. */
  long reserve(long bytes);

  /** A name for a new file on a local disk. */
  Path newFile();

  /** Opens such a file for writing, compressed and encrypted as the engine is set up to. */
  OutputStream write(Path file) throws IOException;

  InputStream read(Path file) throws IOException;
}
