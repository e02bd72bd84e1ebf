package dev.winnow.reader.manifest;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** Where the positions of a data file's deleted rows are stored: an Iceberg v3 Puffin blob. */
public record DeletionVector(
    String location, long fileSize, long offset, int length, long cardinality, String dataFile)
    implements Serializable {
  // The blob: length (4), magic (4), bitmap count (8), then for each bitmap the high half of its
  // positions (4) and a Roaring bitmap; last a CRC-32 (4) of all but the length.
  private static final int CHECKED_START = 4;
  private static final int FIRST_BITMAP = 20;

  private record LiveRows(DeletionVector deletes) {}

  public static DeletionVector of(DeleteFile file) {
    return new DeletionVector(
        file.location(),
        file.fileSizeInBytes(),
        file.contentOffset(),
        Math.toIntExact(file.contentSizeInBytes()),
        file.recordCount(),
        file.referencedDataFile());
  }

  /** The deleted positions. The bitmap is shared, and must not be changed. */
  public RoaringBitmap rows(Storage storage) {
    return SharedCache.get(this, () -> read(storage), RoaringBitmap::getLongSizeInBytes);
  }

  /** Those of some rows of the file that are not deleted. */
  public RoaringBitmap survivors(RoaringBitmap rows, int rowCount, Storage storage) {
    // The live rows are dense, so testing against them is a look-up where the deleted need a merge.
    RoaringBitmap live =
        SharedCache.get(
            new LiveRows(this),
            () -> RoaringBitmap.flip(rows(storage), 0L, rowCount),
            RoaringBitmap::getLongSizeInBytes);
    return RoaringBitmap.and(rows, live);
  }

  private RoaringBitmap read(Storage storage) {
    ByteBuffer blob;
    try (RandomInput input = storage.open(location)) {
      PuffinFile file = new PuffinFile(input, location, fileSize, offset);
      blob = ByteBuffer.wrap(file.read(offset, length));
      // The checksum would pass another file's vector of the same size.
      if (!file.hasVector(offset, dataFile)) {
        throw new DamagedFileException(
            location, "it does not hold the deletion vector of " + dataFile);
      }
    }
    int end = length - Integer.BYTES;
    CRC32 checksum = new CRC32();
    checksum.update(blob.array(), CHECKED_START, end - CHECKED_START);
    if ((int) checksum.getValue() != blob.getInt(end)) {
      throw new DamagedFileException(location, "a deletion vector fails its checksum");
    }
    RoaringBitmap rows = new RoaringBitmap();
    try {
      // A file has fewer than 2^31 rows, so the first bitmap holds them all.
      if (end > FIRST_BITMAP) {
        rows.deserialize(
            blob.slice(FIRST_BITMAP, end - FIRST_BITMAP).order(ByteOrder.LITTLE_ENDIAN));
      }
    } catch (IOException e) {
      throw new DamagedFileException(location, "a deletion vector is not a Roaring bitmap", e);
    }
    if (rows.getLongCardinality() != cardinality) {
      throw new DamagedFileException(location, "a deletion vector is not the one that was listed");
    }
    return rows;
  }
}
