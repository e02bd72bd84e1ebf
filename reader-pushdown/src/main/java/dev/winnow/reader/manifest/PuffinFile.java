package dev.winnow.reader.manifest;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.parquet.LittleEndian;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.FileMetadataParser;

/**
 * An open file of deletion vectors. A blob that lies near the footer comes in one request with it.
 */
final class PuffinFile {
  /** After the footer's JSON come its length, flags and a magic number. */
  private static final int TRAILER_BYTES = 12;

  private static final String DATA_FILE = "referenced-data-file";
  private static final int BYTES_OF_A_BLOB = 300;

  private record FooterKey(String location) {}

  private final RandomInput input;
  private final String location;
  private final long size;
  private final long tailStart;
  private final byte[] tail;

  /** Nothing before the first wanted byte will be read. */
  PuffinFile(RandomInput input, String location, long size, long firstWanted) {
    this.input = input;
    this.location = location;
    this.size = size;
    this.tailStart = size - firstWanted <= input.worthwhileGap() / 8 ? firstWanted : size;
    this.tail = tailStart < size ? input.read(tailStart, (int) (size - tailStart)) : new byte[0];
  }

  byte[] read(long position, int length) {
    int start = (int) (position - tailStart);
    return position < tailStart
        ? input.read(position, length)
        : Arrays.copyOfRange(tail, start, start + length);
  }

  /** Whether the footer says that the blob at an offset belongs to a data file. */
  boolean hasVector(long offset, String dataFile) {
    Map<Long, String> dataFiles =
        SharedCache.get(
            new FooterKey(location), this::readFooter, all -> (long) BYTES_OF_A_BLOB * all.size());
    return dataFile.equals(dataFiles.get(offset));
  }

  private Map<Long, String> readFooter() {
    long end = size - TRAILER_BYTES;
    int length = LittleEndian.getInt(read(end, Integer.BYTES), 0);
    if (length < 0 || length > end) {
      throw new DamagedFileException(location, "its footer's length is wrong");
    }
    String json = new String(read(end - length, length), StandardCharsets.UTF_8);
    Map<Long, String> dataFiles = new HashMap<>();
    try {
      for (BlobMetadata blob : FileMetadataParser.fromJson(json).blobs()) {
        dataFiles.put(blob.offset(), blob.properties().getOrDefault(DATA_FILE, ""));
      }
    } catch (RuntimeException e) {
      throw new DamagedFileException(location, "its footer is not valid", e);
    }
    return dataFiles;
  }
}
