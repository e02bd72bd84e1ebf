package dev.winnow.writer.parquet;

import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Moves rows, in the form of {@code RandomVectors.rows}, to and from parquet-java's records. */
final class ParquetJava {
  private static final ParquetReadOptions CHECKED =
      ParquetReadOptions.builder().usePageChecksumVerification(true).build();

  private ParquetJava() {}

  static ParquetFileReader open(String location) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(Path.of(location)), CHECKED);
  }

  static List<Object> read(String location, Types.StructType type) throws IOException {
    List<Object> rows = new ArrayList<>();
    try (ParquetFileReader reader = open(location)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long row = 0; row < pages.getRowCount(); row++) {
          rows.add(getFields(records.read(), partsOf(type)));
        }
      }
    }
    return rows;
  }

  static void addFields(Group group, Type type, Object values) {
    List<Type> parts = partsOf(type);
    for (int i = 0; i < parts.size(); i++) {
      add(group, i, parts.get(i), ((List<?>) values).get(i));
    }
  }

  private static void add(Group group, int field, Type type, Object value) {
    if (value == null) {
      return;
    }
    if (type.isListType() || type.isMapType()) {
      Group list = group.addGroup(field);
      for (Object element : (List<?>) value) {
        addFields(list.addGroup(0), type, type.isMapType() ? element : Arrays.asList(element));
      }
    } else if (type.isPrimitiveType()) {
      addAtomic(group, field, type, (Value) value);
    } else {
      addFields(group.addGroup(field), type, value);
    }
  }

  private static void addAtomic(Group group, int field, Type type, Value value) {
    PrimitiveType stored = group.getType().getType(field).asPrimitiveType();
    switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, value.asLong() != 0);
      case INT32 -> group.add(field, (int) value.asLong());
      case INT64 -> group.add(field, value.asLong());
      case FLOAT -> group.add(field, (float) SortableDouble.decode(value.asLong()));
      case DOUBLE -> group.add(field, SortableDouble.decode(value.asLong()));
      default -> {
        byte[] bytes = value.asBytes();
        if (type.typeId() == Type.TypeID.DECIMAL) {
          BigInteger unscaled = IcebergValues.unscaled(value);
          bytes = new byte[stored.getTypeLength()];
          for (int i = 0; i < bytes.length; i++) {
            bytes[bytes.length - 1 - i] = unscaled.shiftRight(Byte.SIZE * i).byteValue();
          }
        }
        group.add(field, Binary.fromConstantByteArray(bytes));
      }
    }
  }

  private static List<Object> getFields(Group group, List<Type> parts) {
    return IntStream.range(0, parts.size()).mapToObj(i -> get(group, i, parts.get(i))).toList();
  }

  private static Object get(Group group, int field, Type type) {
    if (group.getFieldRepetitionCount(field) == 0) {
      return null;
    }
    if (type.isPrimitiveType()) {
      return getAtomic(group, field, type);
    }
    Group nested = group.getGroup(field, 0);
    if (type.isListType() || type.isMapType()) {
      return IntStream.range(0, nested.getFieldRepetitionCount(0))
          .mapToObj(i -> getFields(nested.getGroup(0, i), partsOf(type)))
          .map(entry -> type.isMapType() ? entry : entry.get(0))
          .toList();
    }
    return getFields(nested, partsOf(type));
  }

  private static Value getAtomic(Group group, int field, Type type) {
    return switch (group.getType().getType(field).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> Value.of(group.getBoolean(field, 0));
      case INT32 -> Value.of(group.getInteger(field, 0));
      case INT64 -> Value.of(group.getLong(field, 0));
      case FLOAT -> Value.of(SortableDouble.encode(group.getFloat(field, 0)));
      case DOUBLE -> Value.of(SortableDouble.encode(group.getDouble(field, 0)));
      default -> {
        byte[] bytes = group.getBinary(field, 0).getBytes();
        yield type.typeId() == Type.TypeID.DECIMAL
            ? IcebergValues.ofUnscaled(type, new BigInteger(bytes))
            : Value.of(bytes);
      }
    };
  }

  private static List<Type> partsOf(Type type) {
    return type.isVariantType()
        ? List.of(Types.BinaryType.get(), Types.BinaryType.get())
        : type.asNestedType().fields().stream().map(Types.NestedField::type).toList();
  }
}
