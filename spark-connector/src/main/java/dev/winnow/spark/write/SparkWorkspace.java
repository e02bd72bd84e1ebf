package dev.winnow.spark.write;

import dev.winnow.writer.spill.Workspace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.TempShuffleBlockId;

/** Spills to Spark's local directories, on the driver or an executor. */
interface SparkWorkspace extends Workspace {
  /** Only its kind matters: spills are compressed as Spark's own are. */
  BlockId SPILL = new TempShuffleBlockId(new UUID(0, 0));

  @Override
  default Path newFile() {
    return SparkEnv.get().blockManager().diskBlockManager().createTempShuffleBlock()._2().toPath();
  }

  @Override
  default OutputStream write(Path file) throws IOException {
    return SparkEnv.get()
        .serializerManager()
        .wrapStream(SPILL, new BufferedOutputStream(Files.newOutputStream(file)));
  }

  @Override
  default InputStream read(Path file) throws IOException {
    return SparkEnv.get()
        .serializerManager()
        .wrapStream(SPILL, new BufferedInputStream(Files.newInputStream(file)));
  }
}
