package dev.winnow.format.store;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.fs.Abortable;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Creates an object on the condition that there is none, and finds out whether a store obeys. */
final class ConditionalPut {
  private static final String OPTION = "fs.option.create.conditional.overwrite";

  /**
   * How Hadoop's clients report that the condition failed. S3A's class is not on our class path.
   */
  private static final Set<String> REFUSALS =
      Set.of("RemoteFileChangedException", "FileAlreadyExistsException");

  private static final Set<FileSystem> PROVEN =
      Collections.newSetFromMap(
          Caffeine.newBuilder()
              .executor(Runnable::run)
              .weakKeys()
              .<FileSystem, Boolean>build()
              .asMap());

  private ConditionalPut() {}

  /** A lost race is an exception here, because it may be the store's retry of our own request. */
  static void put(FileSystem files, String location, byte[] content) throws IOException {
    FSDataOutputStreamBuilder<?, ?> create = files.createFile(new Path(location));
    FSDataOutputStream file = create.recursive().must(OPTION, true).build();
    try {
      file.write(content);
    } catch (IOException e) {
      // Closing would put the part that was buffered, under a name that can never be taken again.
      if (file.getWrappedStream() instanceof Abortable upload) {
        upload.abort();
        throw new NotCreatedException(location, e);
      }
      throw e;
    }
    file.close();
  }

  /** Some S3 servers take the condition and ignore it, so each client tries it once. */
  static void require(FileSystem files, String location) throws IOException {
    if (PROVEN.contains(files)) {
      return;
    }
    if (!files.hasPathCapability(new Path(location), OPTION)) {
      throw refusal(
          location,
          "this store cannot create a file atomically",
          "Keep the table on a local disk, on HDFS, or on s3a:// with fs.s3a.create.conditional.enabled=true");
    }
    if (!refusesSecondPut(files, FileStore.temporaryBeside(location))) {
      throw refusal(
          location,
          "the server ignores If-None-Match on a PUT",
          "Upgrade the server to a release with conditional writes, or keep the table on a store that has them");
    }
    PROVEN.add(files);
  }

  private static boolean refusesSecondPut(FileSystem files, String trial) throws IOException {
    put(files, trial, new byte[] {1});
    try {
      put(files, trial, new byte[] {2});
      return false;
    } catch (IOException e) {
      if (!REFUSALS.contains(e.getClass().getSimpleName())) {
        throw e;
      }
      return true;
    } finally {
      files.delete(new Path(trial), false);
    }
  }

  private static UnsupportedOperationException refusal(
      String location, String cause, String remedy) {
    return new UnsupportedOperationException(
        "Cannot write to %s: %s, so racing writers could lose commits. %s"
            .formatted(location, cause, remedy));
  }
}
