package dev.winnow.format.io;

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
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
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

  /** The option that keeps S3A from looking for a file, and for a folder, of the same name. */
  public static final String UNCHECKED_CREATE = "fs.s3a.create.performance";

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

  /** The last part of a location. */
  public static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** Whether each read is a request that is worth saving, or overlapping with others. */
  public static boolean isRemote(String location) {
    return !location.startsWith("/") && !location.startsWith("file:");
  }

  public FileSystem fileSystem(String location) throws IOException {
    return FileSystems.of(hadoopPath(location).toUri(), hadoop.get());
  }

  /** Whether the client is S3A, under whichever scheme. */
  public static boolean isS3(FileSystem files, org.apache.hadoop.fs.Path path) throws IOException {
    return files.hasPathCapability(path, UNCHECKED_CREATE);
  }

  /** A remote file that is missing shows as such only when it is read. */
  public RandomInput open(String location) {
    try {
      Path local = localPath(location);
      if (local != null) {
        FileChannel channel = FileChannel.open(local);
        RandomInput.Source source =
            (position, target, offset, length) ->
                read(channel, position, ByteBuffer.wrap(target, offset, length));
        return new RandomInput(location, source, channel, LOCAL_GAP);
      }
      RemoteFile file = new RemoteFile(fileSystem(location), hadoopPath(location));
      return new RandomInput(location, file, file, REMOTE_GAP);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot open " + location, e);
    }
  }

  /** All of a remote file, in one request. */
  public byte[] download(String location) throws IOException {
    return new RemoteFile(fileSystem(location), hadoopPath(location)).readAll();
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

  /**
   * Creates a file under a new name, and its folders. Only S3 would let it replace one. The stream
   * is not buffered.
   */
  public OutputStream create(String location) throws IOException {
    Path local = localPath(location);
    if (local == null) {
      FileSystem files = fileSystem(location);
      org.apache.hadoop.fs.Path path = hadoopPath(location);

      if (!isS3(files, path)) {
        return files.create(path, false);
      }
      FSDataOutputStreamBuilder<?, ?> create = files.createFile(path);
      return create.recursive().opt(UNCHECKED_CREATE, true).build();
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

  private static int read(FileChannel channel, long position, ByteBuffer target)
      throws IOException {
    long shift = position - target.position();
    int start = target.position();
    int end = target.limit();
    while (target.position() < end) {
      // The JDK reads through native memory of the request's size, which the thread then keeps.
      target.limit(target.position() + Math.min(end - target.position(), LOCAL_REQUEST));
      if (channel.read(target, shift + target.position()) < 0) {
        break;
      }
    }
    return target.position() - start;
  }

  private static org.apache.hadoop.fs.Path hadoopPath(String location) {
    return new org.apache.hadoop.fs.Path(location);
  }
}
