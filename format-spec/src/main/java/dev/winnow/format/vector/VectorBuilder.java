package dev.winnow.format.vector;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Makes a vector row by row. What {@link #build()} returned is not changed by later appends. */
public abstract sealed class VectorBuilder {
  private int size;
  private int capacity;
  private boolean @Nullable [] nulls;

  private VectorBuilder() {}

  public static VectorBuilder of(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> structOf(type.asStructType().fields().stream().map(f -> f.type()).toList());
      case VARIANT -> structOf(List.of(Types.BinaryType.get(), Types.BinaryType.get()));
      case LIST -> new Lists(of(type.asListType().elementType()));
      case MAP ->
          new Lists(structOf(List.of(type.asMapType().keyType(), type.asMapType().valueType())));
      default -> of(ValueKind.of(type));
    };
  }

  public static VectorBuilder of(ValueKind kind) {
    return kind == ValueKind.LONG ? new Longs() : new Bytes();
  }

  /** A vector of one row, which may be null. */
  public static Vector single(Type type, @Nullable Value value) {
    VectorBuilder only = of(type);
    only.appendValue(value);
    return only.build();
  }

  private static Structs structOf(List<Type> fields) {
    return new Structs(fields.stream().map(VectorBuilder::of).toList());
  }

  public final int size() {
    return size;
  }

  /** Makes room for this many rows in all, which spares the copies of growing. */
  public final void reserve(int rows) {
    if (rows > capacity) {
      capacity = rows;
      nulls = nulls == null ? null : Arrays.copyOf(nulls, rows);
      resize(rows);
    }
  }

  public final void appendNull() {
    int row = nextRow();
    if (nulls == null) {
      nulls = new boolean[capacity];
    }
    nulls[row] = true;
    fillNull(row);
  }

  /** Appends to a builder of an atomic type. */
  public final void appendValue(@Nullable Value value) {
    if (value == null) {
      appendNull();
    } else if (this instanceof Longs longs) {
      longs.append(value.asLong());
    } else {
      ((Bytes) this).append(value.asBytes(), 0, value.asBytes().length);
    }
  }

  /** Appends one row of a vector of the same type. */
  public final void appendRow(Vector source, int row) {
    if (source.isNull(row)) {
      appendNull();
    } else if (source instanceof DictionaryVector coded) {
      copy(coded.dictionary(), coded.codes()[row]);
    } else {
      copy(source, row);
    }
  }

  /** Appends the rows from {@code first} up to {@code end} of a vector of the same type. */
  public void appendRows(Vector source, int first, int end) {
    for (int row = first; row < end; row++) {
      appendRow(source, row);
    }
  }

  public abstract Vector build();

  /** The bytes of the rows so far, without the room to grow. */
  public abstract long usedBytes();

  abstract void resize(int rows);

  abstract void copy(Vector source, int row);

  void fillNull(int row) {}

  final boolean @Nullable [] nulls() {
    return nulls;
  }

  final int nextRow() {
    if (size == capacity) {
      reserve(Math.max(16, Math.addExact(size, size)));
    }
    return size++;
  }

  /** Adds rows that are null where these of the source are, and returns the first. */
  final int nextRows(Vector source, int first, int end) {
    int start = size;
    size = Math.addExact(start, end - first);
    if (size > capacity) {
      reserve(Math.max(size, Math.addExact(start, start)));
    }
    boolean[] theirs = source.nulls();
    if (theirs != null) {
      nulls = nulls == null ? new boolean[capacity] : nulls;
      System.arraycopy(theirs, first, nulls, start, end - first);
    }
    return start;
  }

  /** Builds a {@link LongVector}. */
  public static final class Longs extends VectorBuilder {
    private long[] values = new long[0];

    public void append(long value) {
      int row = nextRow();
      values[row] = value;
    }

    @Override
    public void appendRows(Vector source, int first, int end) {
      if (source instanceof LongVector longs) {
        int start = nextRows(source, first, end);
        System.arraycopy(longs.values(), first, values, start, end - first);
      } else {
        super.appendRows(source, first, end);
      }
    }

    @Override
    public LongVector build() {
      return new LongVector(size(), nulls(), values);
    }

    @Override
    public long usedBytes() {
      return (long) Long.BYTES * size();
    }

    @Override
    void resize(int rows) {
      values = Arrays.copyOf(values, rows);
    }

    @Override
    void copy(Vector source, int row) {
      append(((LongVector) source).values()[row]);
    }
  }

  /** Builds a {@link BytesVector}. */
  public static final class Bytes extends VectorBuilder {
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private byte[] data = new byte[0];
    private int used;
    private int[] starts = new int[0];
    private int[] lengths = new int[0];

    public void append(byte[] source, int start, int length) {
      int at = appendBlank(length);
      System.arraycopy(source, start, data, at, length);
    }

    /** Appends a value that the caller then writes into {@link #data()} at the returned offset. */
    public int appendBlank(int length) {
      int row = nextRow();
      int end = Math.addExact(used, length);
      if (end > data.length) {
        data = Arrays.copyOf(data, Math.max(end, (int) Math.min(MAX_ARRAY_LENGTH, 2L * used)));
      }
      starts[row] = used;
      lengths[row] = length;
      used = end;
      return starts[row];
    }

    public byte[] data() {
      return data;
    }

    @Override
    public BytesVector build() {
      return new BytesVector(size(), nulls(), data, starts, lengths);
    }

    @Override
    public long usedBytes() {
      return used + 2L * Integer.BYTES * size();
    }

    @Override
    void resize(int rows) {
      starts = Arrays.copyOf(starts, rows);
      lengths = Arrays.copyOf(lengths, rows);
    }

    @Override
    void copy(Vector source, int row) {
      BytesVector bytes = (BytesVector) source;
      append(bytes.data(), bytes.starts()[row], bytes.lengths()[row]);
    }
  }

  /** Builds a {@link StructVector}: append one row to each field, then call {@link #endStruct}. */
  public static final class Structs extends VectorBuilder {
    private final List<VectorBuilder> fields;

    private Structs(List<VectorBuilder> fields) {
      this.fields = fields;
    }

    public List<VectorBuilder> fields() {
      return fields;
    }

    public void endStruct() {
      nextRow();
    }

    @Override
    public StructVector build() {
      return new StructVector(size(), nulls(), fields.stream().map(VectorBuilder::build).toList());
    }

    @Override
    public long usedBytes() {
      return size() + fields.stream().mapToLong(VectorBuilder::usedBytes).sum();
    }

    @Override
    void resize(int rows) {
      fields.forEach(field -> field.reserve(rows));
    }

    @Override
    void fillNull(int row) {
      fields.forEach(VectorBuilder::appendNull);
    }

    @Override
    void copy(Vector source, int row) {
      List<Vector> values = ((StructVector) source).fields();
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).appendRow(values.get(i), row);
      }
      endStruct();
    }
  }

  /** Builds a {@link ListVector}: append a list's elements, then call {@link #endList}. */
  public static final class Lists extends VectorBuilder {
    private final VectorBuilder elements;
    private int[] offsets = new int[1];

    private Lists(VectorBuilder elements) {
      this.elements = elements;
    }

    public VectorBuilder elements() {
      return elements;
    }

    public void endList() {
      int row = nextRow();
      offsets[row + 1] = elements.size();
    }

    @Override
    public ListVector build() {
      return new ListVector(size(), nulls(), offsets, elements.build());
    }

    @Override
    public long usedBytes() {
      return (long) Integer.BYTES * size() + elements.usedBytes();
    }

    @Override
    void resize(int rows) {
      offsets = Arrays.copyOf(offsets, rows + 1);
    }

    @Override
    void fillNull(int row) {
      offsets[row + 1] = offsets[row];
    }

    @Override
    void copy(Vector source, int row) {
      ListVector lists = (ListVector) source;
      for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
        elements.appendRow(lists.elements(), i);
      }
      endList();
    }
  }
}
