package dev.winnow.reader.parquet;

import dev.winnow.format.io.ForeignColumns;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.Seal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** What reading needs from a file's footer: its fields by id, and where each column's pages lie. */
final class Footer {
  private static final int FIELD_BYTES = 400;
  private static final int CHUNK_BYTES = 100;

  /** One column of one row group. Only a sealed file has page tables. */
  record Chunk(
      long offset,
      long storedSize,
      long size,
      long valueCount,
      int rowCount,
      CompressionCodec codec,
      Seal.@Nullable PageTableLocation pageTable) {}

  private record Key(StoredFile file) {}

  private final Map<Integer, FileField> fieldsById = new HashMap<>();
  private final List<List<Chunk>> chunksByLeaf = new ArrayList<>();

  private Footer(FileInput input) throws IOException {
    boolean hasOurName = Seal.isRequiredOf(input.file().location());
    FooterBytes footer = FooterBytes.read(input, hasOurName);
    FileMetaData metadata =
        Thrift.read(
            new FileMetaData(), new ByteArrayInputStream(footer.bytes()), footer.bytes().length);
    if (footer.isSealed()) {
      checkIdentity(input, metadata, hasOurName);
    }
    ForeignColumns foreign = input.file().foreign();
    String nameMapping = foreign == null ? null : foreign.nameMapping();
    if (nameMapping != null) {
      NameMapper.apply(nameMapping, metadata.getSchema());
    }
    Iterator<SchemaElement> elements = metadata.getSchema().iterator();
    readChildren(elements.next(), elements, 0, 0, 0);
    if (fieldsById.isEmpty() && !footer.isSealed() && nameMapping == null) {
      throw input.unsupported(
          "its columns have no field ids, and the table has no name mapping; load its rows with INSERT instead");
    }
    long rows = 0;
    for (RowGroup group : metadata.getRow_groups()) {
      input.check(group.getNum_rows() >= 0, "a row group has a negative size");
      rows += Math.toIntExact(group.getNum_rows());
      for (int leaf = 0; group.getNum_rows() > 0 && leaf < chunksByLeaf.size(); leaf++) {
        ColumnMetaData column = group.getColumns().get(leaf).getMeta_data();
        chunksByLeaf.get(leaf).add(chunkOf(column, group, footer.isSealed()));
      }
    }
    input.check(rows == input.file().rowCount(), "its row count is not the manifest's");
  }

  static Footer of(FileInput input) {
    return SharedCache.get(
        new Key(input.file()), () -> input.decode(() -> new Footer(input)), Footer::retainedBytes);
  }

  @Nullable FileField field(int fieldId) {
    return fieldsById.get(fieldId);
  }

  List<Chunk> chunks(FileField leaf) {
    return chunksByLeaf.get(leaf.firstLeaf());
  }

  private long retainedBytes() {
    return chunksByLeaf.stream().mapToLong(list -> FIELD_BYTES + CHUNK_BYTES * list.size()).sum();
  }

  private static void checkIdentity(FileInput input, FileMetaData metadata, boolean hasOurName) {
    String version = valueOf(metadata.getKey_value_metadata(), Seal.VERSION_KEY);
    if (!version.equals(Seal.VERSION)) {
      throw input.unsupported("it has data file version " + version + "; upgrade Winnow");
    }
    String name = valueOf(metadata.getKey_value_metadata(), Seal.NAME_KEY);
    input.check(!hasOurName || name.equals(input.file().name()), "it holds the bytes of " + name);
  }

  private List<FileField> readChildren(
      SchemaElement group,
      Iterator<SchemaElement> elements,
      int parentDefinition,
      int parentRepetition,
      int parentPresence) {
    List<FileField> fields = new ArrayList<>();
    for (int i = 0; i < group.getNum_children(); i++) {
      SchemaElement element = elements.next();
      boolean isRepeated = element.getRepetition_type() == FieldRepetitionType.REPEATED;
      boolean isRequired = element.getRepetition_type() == FieldRepetitionType.REQUIRED;
      int definition = parentDefinition + (isRequired ? 0 : 1);
      int repetition = parentRepetition + (isRepeated ? 1 : 0);
      int presence = isRepeated ? definition : parentPresence;
      int firstLeaf = chunksByLeaf.size();
      List<FileField> children = readChildren(element, elements, definition, repetition, presence);
      if (children.isEmpty() && !element.isSetType()) {
        continue;
      }
      if (children.isEmpty()) {
        chunksByLeaf.add(new ArrayList<>(1));
      }
      FileField field =
          new FileField(element, definition, repetition, presence, firstLeaf, children);
      fields.add(field);
      if (element.isSetField_id()) {
        fieldsById.put(element.getField_id(), field);
      }
    }
    return fields;
  }

  private static Chunk chunkOf(ColumnMetaData column, RowGroup group, boolean isSealed) {
    long dictionary = column.getDictionary_page_offset();
    long data = column.getData_page_offset();
    return new Chunk(
        dictionary > 0 ? Math.min(dictionary, data) : data,
        column.getTotal_compressed_size(),
        column.getTotal_uncompressed_size(),
        column.getNum_values(),
        Math.toIntExact(group.getNum_rows()),
        column.getCodec(),
        isSealed
            ? Seal.PageTableLocation.parse(
                valueOf(column.getKey_value_metadata(), Seal.PAGE_TABLE_KEY))
            : null);
  }

  private static String valueOf(List<KeyValue> entries, String key) {
    return entries.stream().filter(e -> e.getKey().equals(key)).findAny().orElseThrow().getValue();
  }
}
