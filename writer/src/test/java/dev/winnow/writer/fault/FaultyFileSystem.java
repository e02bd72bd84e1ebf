package dev.winnow.writer.fault;

import dev.winnow.format.store.FolderFileSystem;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Asks its {@link Faults} before each step and, if the step changes something, also after it. */
public final class FaultyFileSystem extends FilterFileSystem {
  static final String KEY = "fs.faulty.key";

  /** Hadoop makes file systems by reflection, and passes them only text. */
  static final Map<String, Faults> FAULTS = new ConcurrentHashMap<>();

  private Faults faults;

  public FaultyFileSystem() {
    super(new FolderFileSystem());
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    fs.initialize(name, configuration);
    faults = FAULTS.get(configuration.get(KEY));
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    faults.step("open", file, false);
    FSDataInputStream opened = fs.open(file, bufferSize);
    faults.openFiles().incrementAndGet();
    return new FSDataInputStream(opened) {
      private boolean isClosed;

      @Override
      public void readFully(long position, byte[] target, int offset, int length)
          throws IOException {
        faults.step("read", file, false);
        super.readFully(position, target, offset, length);
      }

      @Override
      public void close() throws IOException {
        faults.openFiles().addAndGet(isClosed ? 0 : -1);
        isClosed = true;
        super.close();
      }
    };
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    faults.step("before creating", file, true);
    fs.create(file, overwrite).close();
    faults.step("after creating", file, true);
    return new FSDataOutputStream(new Output(file, fs.append(file)), null);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    faults.step("before renaming to", target, false);
    boolean isRenamed = fs.rename(source, target);
    faults.step("after renaming to", target, false);
    return isRenamed;
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    faults.step("before deleting", file, false);
    boolean isDeleted = fs.delete(file, recursive);
    faults.step("after deleting", file, false);
    return isDeleted;
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    faults.step("find", file, false);
    return fs.getFileStatus(file);
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    faults.step("list", folder, false);
    return fs.listStatus(folder);
  }

  /** A write that fails leaves half of its bytes. */
  private final class Output extends FilterOutputStream {
    private final Path file;
    private boolean isClosed;

    Output(Path file, OutputStream out) {
      super(out);
      this.file = file;
      faults.openFiles().incrementAndGet();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length / 2);
      faults.step("write", file, true);
      out.write(bytes, offset + length / 2, length - length / 2);
    }

    @Override
    public void close() throws IOException {
      if (!isClosed) {
        isClosed = true;
        faults.openFiles().decrementAndGet();
        out.close();
        faults.step("close", file, true);
      }
    }
  }
}
