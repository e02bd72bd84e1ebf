package dev.winnow.reader.manifest;

import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** What the rows of a data file inherit from its entry in a manifest. */
public record RowOrigin(long firstRowId, long sequenceNumber) implements Serializable {

  /** Iceberg v3 gives both numbers to each committed file. The files of an index have neither. */
  public static RowOrigin of(DataFile file) {
    return file.dataSequenceNumber() == null
        ? new RowOrigin(0, 0)
        : new RowOrigin(file.firstRowId(), file.dataSequenceNumber());
  }

  /**
   * A column's values at some positions of the file.
   *
   * @param stored what the file holds there, if the column may be stored
   */
  public Vector values(
      RowColumn column, StoredFile file, int[] rows, int count, @Nullable Vector stored) {
    if (column == RowColumn.FILE) {
      byte[] location = file.location().getBytes(StandardCharsets.UTF_8);
      Vector only = new BytesVector(1, null, location, new int[1], new int[] {location.length});
      return new DictionaryVector(count, null, new int[count], only);
    }
    long[] values = new long[count];
    LongVector own = stored == null ? null : (LongVector) stored.flatten();
    for (int i = 0; i < count; i++) {
      values[i] = own == null || own.isNull(i) ? inherited(column, rows[i]) : own.values()[i];
    }
    return new LongVector(count, null, values);
  }

  Bounds bounds(RowColumn column, StoredFile file) {
    if (column == RowColumn.FILE) {
      return Bounds.only(Value.of(file.location()));
    }
    return column.mayBeStored()
        ? Bounds.UNKNOWN
        : new Bounds(
            Value.of(inherited(column, 0)),
            Value.of(inherited(column, file.rowCount() - 1)),
            false,
            true);
  }

  private long inherited(RowColumn column, int position) {
    return switch (column) {
      case POSITION -> position;
      case SEQUENCE_NUMBER -> sequenceNumber;
      default -> firstRowId + position;
    };
  }
}
