package dev.winnow.writer;

import dev.winnow.format.table.TableSettings;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.batch.Block;
import dev.winnow.writer.batch.RowSizes;
import java.util.Arrays;
import java.util.zip.Deflater;

/** Predicts how many bytes of rows in memory make a file of the target size. */
final class FileSizes {
  private static final long SAMPLE_BYTES = 256 << 10;

  private final TableSettings settings;
  private long rowBytes;
  private long fileBytes;

  FileSizes(TableSettings settings) {
    this.settings = settings;
  }

  /** Learns from a file that was written. A small one is mostly footer, and teaches nothing. */
  void observe(long bytesOfRows, long bytesOfFile) {
    if (bytesOfFile >= settings.targetFileSize() / 2) {
      rowBytes += bytesOfRows;
      fileBytes += bytesOfFile;
    }
  }

  /**
   * The bytes of rows that fill a file. Until one is written, some of these rows are compressed.
   */
  long bytesOfRowsPerFile(StructVector batch, int[] rows, long[] sizes) {
    double ratio = fileBytes > 0 ? (double) rowBytes / fileBytes : sampleRatio(batch, rows, sizes);
    return (long) (settings.targetFileSize() * Math.max(1, ratio));
  }

  private double sampleRatio(StructVector batch, int[] rows, long[] sizes) {
    int count = 0;
    for (long bytes = sizes[rows[0]]; bytes <= SAMPLE_BYTES && ++count < rows.length; ) {
      bytes += sizes[rows[count]];
    }
    if (count == 0) {
      return 1;
    }
    StructVector sample = batch.take(Arrays.copyOf(rows, count), count);
    Block block = Block.of(sample);
    boolean isCompressed = !settings.compression().equals("uncompressed");
    return (double) RowSizes.total(sample) / (isCompressed ? deflatedSize(block) : block.length());
  }

  private static long deflatedSize(Block block) {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try {
      deflater.setInput(block.bytes(), 0, block.length());
      deflater.finish();
      byte[] discarded = new byte[block.length()];
      while (!deflater.finished()) {
        deflater.deflate(discarded);
      }
      return deflater.getBytesWritten();
    } finally {
      deflater.end();
    }
  }
}
