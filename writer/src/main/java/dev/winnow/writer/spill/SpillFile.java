package dev.winnow.writer.spill;

import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.batch.Block;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Batches on a local disk: written, then read once. Closing deletes them. */
public final class SpillFile implements AutoCloseable {
  private final Workspace workspace;
  private final Path path;
  private @Nullable DataOutputStream out;
  private int blocks;

  public SpillFile(Workspace workspace) {
    this.workspace = workspace;
    this.path = workspace.newFile();
    try {
      this.out = new DataOutputStream(workspace.write(path));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public void add(StructVector batch) {
    Block block = Block.of(batch);
    DataOutputStream open = Objects.requireNonNull(out);
    try {
      open.writeInt(block.length());
      open.write(block.bytes(), 0, block.length());
    } catch (IOException e) {
      throw failure(e);
    }
    blocks++;
  }

  /** Ends the writing, which frees the file's handle and the stream's buffers. */
  public void seal() {
    DataOutputStream open = out;
    out = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public void forEach(Consumer<StructVector> consumer) {
    seal();
    try (DataInputStream in = new DataInputStream(workspace.read(path))) {
      for (int i = 0; i < blocks; i++) {
        consumer.accept(readBatch(in));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static StructVector readBatch(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new Block(bytes, bytes.length).toBatch();
  }

  @Override
  public void close() {
    // On a full disk the last bytes cannot be flushed, and nobody wants them any more.
    IOUtils.closeStream(out);
    out = null;
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "Cannot spill rows to " + path + "; check the free space of the local directories", cause);
  }
}
