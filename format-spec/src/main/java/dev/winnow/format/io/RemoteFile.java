package dev.winnow.format.io;

import static org.apache.hadoop.fs.Options.OpenFileOptions.FS_OPTION_OPENFILE_LENGTH;
import static org.apache.hadoop.fs.Options.OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY;
import static org.apache.hadoop.fs.Options.OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_RANDOM;
import static org.apache.hadoop.fs.Options.OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_SEQUENTIAL;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * A file behind Hadoop. Each read is one request for just its bytes, with no look at the file
 * before it, and threads that read at once have a stream each.
 */
final class RemoteFile implements RandomInput.Source, Closeable {
  /** Told no length, S3A asks for it. A store cuts a range short at the end of the file. */
  private static final long ANY_LENGTH = 1L << 50;

  private final FileSystem files;
  private final Path path;

  private final Queue<FSDataInputStream> idle = new ConcurrentLinkedQueue<>();

  RemoteFile(FileSystem files, Path path) {
    this.files = files;
    this.path = path;
  }

  @Override
  public int read(long position, byte[] target, int offset, int count) throws IOException {
    FSDataInputStream stream = idle.poll();
    if (stream == null) {
      stream = open(FS_OPTION_OPENFILE_READ_POLICY_RANDOM);
    }
    try {
      int done = 0;
      while (done < count) {
        int more = stream.read(position + done, target, offset + done, count - done);
        if (more < 0) {
          break;
        }
        done += more;
      }
      return done;
    } finally {
      // An idle stream would keep its connection from the pool.
      stream.unbuffer();
      idle.add(stream);
    }
  }

  byte[] readAll() throws IOException {
    try (InputStream stream = open(FS_OPTION_OPENFILE_READ_POLICY_SEQUENTIAL)) {
      return stream.readAllBytes();
    }
  }

  private FSDataInputStream open(String policy) throws IOException {
    if (!Storage.isS3(files, path)) {
      return files.open(path);
    }
    return FutureIO.awaitFuture(
        files
            .openFile(path)
            .opt(FS_OPTION_OPENFILE_READ_POLICY, policy)
            .optLong(FS_OPTION_OPENFILE_LENGTH, ANY_LENGTH)
            .optLong("fs.s3a.readahead.range", 0)
            .build());
  }

  @Override
  public void close() throws IOException {
    for (FSDataInputStream stream = idle.poll(); stream != null; stream = idle.poll()) {
      stream.close();
    }
  }
}
