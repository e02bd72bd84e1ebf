package dev.winnow.format.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.fs.Abortable;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;

/** Creates files as S3A does: they are buffered, and appear with what they hold when closed. */
public final class ObjectFileSystem extends FolderFileSystem {
  /** Set to "true" to make a write fail halfway, as on a full buffer disk. */
  public static final String FULL_BUFFER = "fs.folder.full-buffer";

  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";

  @Override
  public boolean hasPathCapability(Path path, String capability) {
    return capability.equals(CONDITIONAL);
  }

  @Override
  public Builder createFile(Path path) {
    return new Builder(path);
  }

  private final class Builder extends FSDataOutputStreamBuilder<FSDataOutputStream, Builder> {
    Builder(Path path) {
      super(ObjectFileSystem.this, path);
    }

    @Override
    public Builder getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() {
      return new FSDataOutputStream(
          new Upload(pathToFile(getPath()).toPath(), getMandatoryKeys().contains(CONDITIONAL)),
          null);
    }
  }

  private final class Upload extends OutputStream implements Abortable {
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final java.nio.file.Path file;
    private final boolean isConditional;
    private boolean isAborted;

    Upload(java.nio.file.Path file, boolean isConditional) {
      this.file = file;
      this.isConditional = isConditional;
    }

    @Override
    public void write(int value) throws IOException {
      if (buffer.size() > 100 && getConf().getBoolean(FULL_BUFFER, false)) {
        throw new IOException("No space left on device");
      }
      buffer.write(value);
    }

    @Override
    public AbortableResult abort() {
      isAborted = true;
      return null;
    }

    @Override
    public void close() throws IOException {
      if (!isAborted) {
        Files.createDirectories(file.getParent());
        if (!isConditional) {
          Files.deleteIfExists(file);
        }
        Files.write(file, buffer.toByteArray(), StandardOpenOption.CREATE_NEW);
      }
    }
  }
}
