package dev.winnow.reader.manifest;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.ForeignColumns;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A live data file of a snapshot.
 *
 * @param data without its metrics, if it comes from a manifest
 * @param name absent for a file that another engine wrote
 * @param deletes its deletion vector
 */
public record FileEntry(
    DataFile data,
    ColumnMetrics metrics,
    PartitionSpec spec,
    StoredFile stored,
    @Nullable DataFileName name,
    @Nullable DeleteFile deletes) {
  private static final char REPLACEMENT_CHARACTER = 0xfffd;

  public static FileEntry of(DataFile data, PartitionSpec spec, @Nullable DeleteFile deletes) {
    StoredFile stored =
        new StoredFile(
            data.location(), data.fileSizeInBytes(), Math.toIntExact(data.recordCount()));
    return new FileEntry(
        data, new ColumnMetrics(data), spec, stored, DataFileName.parse(data.location()), deletes);
  }

  /** Iceberg's partition values are text, in which U+FFFD stands for any bytes that are not. */
  public static boolean isAmbiguous(@Nullable Object partitionValue) {
    return partitionValue instanceof CharSequence text
        && text.toString().indexOf(REPLACEMENT_CHARACTER) >= 0;
  }

  /** The same in little memory, for a file that is committed. */
  FileEntry compact() {
    return new FileEntry(data.copyWithoutStats(), metrics, spec, stored, name, deletes);
  }

  FileEntry with(PartitionSpec current, @Nullable DeleteFile vector, @Nullable String nameMapping) {
    return new FileEntry(
        data, metrics, current, name == null ? asForeign(nameMapping) : stored, name, vector);
  }

  private StoredFile asForeign(@Nullable String nameMapping) {
    Map<Integer, Value> partition = new HashMap<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Type type = spec.schema().findType(field.sourceId());
      Object value = data.partition().get(i, Object.class);
      if (field.transform().isIdentity() && type != null && value != null) {
        partition.put(field.sourceId(), IcebergValues.fromJava(type, value));
      }
    }
    return new StoredFile(
        stored.location(),
        stored.size(),
        stored.rowCount(),
        new ForeignColumns(nameMapping, partition));
  }

  public long deletedRows() {
    return deletes == null ? 0 : deletes.recordCount();
  }

  public @Nullable DeletionVector deletionVector() {
    return deletes == null ? null : DeletionVector.of(deletes);
  }

  /** The bitmap may be shared, and must not be changed. */
  public RoaringBitmap deletedPositions(Storage storage) {
    return deletes == null ? new RoaringBitmap() : DeletionVector.of(deletes).rows(storage);
  }

  /** How many of the column's values are null, if the manifest says. */
  public @Nullable Long nullCount(Term.Column column) {
    if (RowColumn.of(column) != null) {
      return 0L;
    }
    return column.type().isPrimitiveType() ? metrics.of(column.fieldId()).nulls() : null;
  }

  /** The compressed size of a leaf column, or 0 if the manifest does not say. */
  public long columnSize(int fieldId) {
    return Objects.requireNonNullElse(metrics.of(fieldId).size(), 0L);
  }

  /** The column's bounds in this file. */
  public Bounds bounds(Term.Column column) {
    Type type = column.type();
    if (!type.isPrimitiveType()) {
      return Bounds.UNKNOWN;
    }
    RowColumn special = RowColumn.of(column);
    if (special != null) {
      return RowOrigin.of(data).bounds(special, stored);
    }
    boolean isFloat = SortableDouble.holds(type);
    for (int i = 0; !isFloat && i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (field.sourceId() == column.fieldId() && field.transform().isIdentity()) {
        Object value = data.partition().get(i, Object.class);
        if (!isAmbiguous(value)) {
          return Bounds.only(value == null ? null : IcebergValues.fromJava(type, value));
        }
      }
    }
    ColumnMetrics.Column known = metrics.of(column.fieldId());
    Long nulls = known.nulls();
    Bounds recorded =
        new Bounds(
            limit(known.lower(), type),
            limit(known.upper(), type),
            nulls == null || nulls > 0,
            nulls == null || nulls < data.recordCount());
    return isFloat ? withNanAndZeros(recorded, known.nans()) : recorded;
  }

  /** Iceberg's bounds leave NaN out, and not every writer tells the two zeros apart. */
  private static Bounds withNanAndZeros(Bounds recorded, @Nullable Long nans) {
    Value low = recorded.low();
    if (low != null && low.asLong() == SortableDouble.ZERO) {
      low = Value.of(SortableDouble.NEGATIVE_ZERO);
    }
    Value high = recorded.high();
    if (nans == null || nans > 0) {
      high = Value.of(SortableDouble.NAN);
    } else if (high != null && high.asLong() == SortableDouble.NEGATIVE_ZERO) {
      high = Value.of(SortableDouble.ZERO);
    }
    boolean isLowKnown = low != null && low.asLong() != SortableDouble.NAN;
    return new Bounds(
        isLowKnown ? low : null, high, recorded.mayHoldNull(), recorded.mayHoldValue());
  }

  private static @Nullable Value limit(@Nullable ByteBuffer bound, Type type) {
    return bound == null ? null : IcebergValues.fromBound(type, bound);
  }
}
