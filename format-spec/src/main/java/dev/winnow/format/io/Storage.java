package dev.winnow.format.io;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.util.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens, creates and deletes files by location. A local disk is reached through NIO, because
 * Hadoop's local file system is slower and leaves checksum files; all else through Hadoop.
 */
public final class Storage implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final int LOCAL_GAP = 8 << 10;
  private static final int LOCAL_REQUEST = 1 << 20;
  private static final int REMOTE_GAP = 1 << 20;

  private final SerializableSupplier<Configuration> hadoop;

  /** The configuration is asked for only when a location is not local. */
  public Storage(SerializableSupplier<Configuration> hadoop) {
    this.hadoop = hadoop;
  }

  /** With Hadoop's default configuration, and these settings on top. */
  public static Storage withSettings(Map<String, String> hadoop) {
    return new Storage(new HadoopSettings(hadoop));
  }

  /** The path of a location on a local disk, or null. Locations are not URL-encoded. */
  public static @Nullable Path localPath(String location) {
    if (location.startsWith("file:")) {
      return Path.of(location.substring("file:".length()));
    }
    return location.startsWith("/") ? Path.of(location) : null;
  }

  public FileSystem fileSystem(String location) throws IOException {
    return hadoopPath(location).getFileSystem(hadoop.get());
  }

  public RandomInput open(String location) {
    try {
      Path local = localPath(location);
      if (local != null) {
        FileChannel channel = FileChannel.open(local);
        RandomInput.Source source =
            (position, target, offset, length) ->
                readFully(channel, position, ByteBuffer.wrap(target, offset, length));
        return new RandomInput(location, source, channel, LOCAL_GAP);
      }
      FSDataInputStream stream = fileSystem(location).open(hadoopPath(location));
      return new RandomInput(location, stream::readFully, stream, REMOTE_GAP);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot open " + location, e);
    }
  }

  public long size(String location) {
    try {
      Path local = localPath(location);
      return local != null
          ? Files.size(local)
          : fileSystem(location).getFileStatus(hadoopPath(location)).getLen();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot find " + location, e);
    }
  }

  /** Creates a file that must not exist yet, and its folders. The stream is not buffered. */
  public OutputStream create(String location) throws IOException {
    Path local = localPath(location);
    if (local == null) {
      return fileSystem(location).create(hadoopPath(location), false);
    }
    Files.createDirectories(local.getParent());
    return Files.newOutputStream(local, StandardOpenOption.CREATE_NEW);
  }

  /** Deletes a file if it exists. */
  public void delete(String location) {
    try {
      Path local = localPath(location);
      if (local != null) {
        Files.deleteIfExists(local);
      } else {
        fileSystem(location).delete(hadoopPath(location), false);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + location, e);
    }
  }

  private static void readFully(FileChannel channel, long position, ByteBuffer target)
      throws IOException {
    long shift = position - target.position();
    int end = target.limit();
    while (target.position() < end) {
      // The JDK reads through native memory of the request's size, which the thread then keeps.
      target.limit(target.position() + Math.min(end - target.position(), LOCAL_REQUEST));
      if (channel.read(target, shift + target.position()) < 0) {
        throw new EOFException();
      }
    }
  }

  private static org.apache.hadoop.fs.Path hadoopPath(String location) {
    return new org.apache.hadoop.fs.Path(location);
  }
}
