package dev.winnow.reader.data;

import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Which files have a row form, and what reading it costs in the time that a column's page takes.
 */
public final class RowStorage {
  private static final int PAGES_A_BLOCK = 4;
  private static final int TYPICAL_COMPRESSION = 2;
  private static final int LEAST_BYTES_A_VALUE = 4;

  /** More rows of a file than this are a scan, whose blocks are not counted one by one. */
  public static final int MAX_LOOKUP_ROWS = 4096;

  private RowStorage() {}

  public static long pages(FileEntry file, RoaringBitmap rows) {
    if (rows.isEmpty()) {
      return 0;
    }

    long rowBytes =
        Math.max(
            TYPICAL_COMPRESSION * file.stored().size() / file.stored().rowCount(),
            LEAST_BYTES_A_VALUE * Math.max(1L, file.metrics().count()));
    int blockRows = (int) Math.max(1, BlockTable.BLOCK_BYTES / Math.max(1, rowBytes));
    long blocks =
        rows.getCardinality() <= MAX_LOOKUP_ROWS
            ? Granules.touchedBy(rows, blockRows).length
            : Math.min(rows.getCardinality(), (rows.last() - rows.first()) / blockRows + 1);
    return blocks * PAGES_A_BLOCK * Math.max(1, rowBytes / BlockTable.BLOCK_BYTES);
  }

  /** Whether these columns of one row come sooner from its block than from their pages. */
  public static boolean favoursRows(List<Term.Column> columns) {
    return columns.size() >= PAGES_A_BLOCK;
  }

  /** The location of a file's row sidecar, or null if its layout gives it none. */
  public static @Nullable String sidecarOf(TableVersion table, FileEntry file) {
    DataFileName name = file.name();
    return name != null && table.layout(name.layoutId()).orientation() == Orientation.HYBRID
        ? TableIndexes.of(table).rowSidecar(file.stored())
        : null;
  }
}
