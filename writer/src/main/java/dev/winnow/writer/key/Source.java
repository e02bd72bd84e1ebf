package dev.winnow.writer.key;

import dev.winnow.format.io.Storage;
import dev.winnow.reader.key.KeyFile;
import java.io.Serializable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A file whose keys take part in a check.
 *
 * @param excluded rows that do not count, apart from those that the file has as deleted
 */
record Source(Role role, KeyFile file, RoaringBitmap excluded) implements Serializable {
  /** What the keys of a file stand for. */
  enum Role {
    /** Rows that the commit adds. */
    NEW_ROWS,
    /** Keys that the commit deletes. */
    NEW_DELETES,
    /** Rows that the table has. */
    ROWS,
    /** Keys that earlier commits deleted. */
    TOMBSTONES;

    boolean isNew() {
      return this == NEW_ROWS || this == NEW_DELETES;
    }
  }

  Source(Role role, KeyFile file) {
    this(role, file, new RoaringBitmap());
  }

  String location() {
    return file.stored().location();
  }

  int rowCount() {
    return file.stored().rowCount() - excluded.getCardinality();
  }

  RoaringBitmap rows(Storage storage) {
    return within(file.live(file.allRows(), storage));
  }

  RoaringBitmap within(RoaringBitmap rows) {
    return excluded.isEmpty() ? rows : RoaringBitmap.andNot(rows, excluded);
  }

  /** The same file with only these rows. */
  Source only(RoaringBitmap rows) {
    return new Source(role, file, RoaringBitmap.andNot(file.allRows(), rows));
  }
}
