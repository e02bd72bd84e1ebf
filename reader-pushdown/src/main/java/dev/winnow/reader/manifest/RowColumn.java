package dev.winnow.reader.manifest;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What can be read of any row beside its fields: where it is stored, and its Iceberg lineage. */
public enum RowColumn {
  FILE(MetadataColumns.FILE_PATH),
  POSITION(MetadataColumns.ROW_POSITION),
  ROW_ID(MetadataColumns.ROW_ID),
  SEQUENCE_NUMBER(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER),

  /**
   * File and position as one number. Each new file is given a range of row ids above all earlier
   * ones, whether or not its rows keep older ids. It is never stored.
   */
  ADDRESS(Types.NestedField.required(Integer.MAX_VALUE - 199, "_address", Types.LongType.get()));

  private static final List<RowColumn> ALL = List.of(values());

  @SuppressWarnings("ImmutableEnumChecker") // Iceberg's fields never change.
  private final Types.NestedField field;

  RowColumn(Types.NestedField field) {
    this.field = field;
  }

  /** Null for a field of the table. */
  public static @Nullable RowColumn of(Term.Column column) {
    if (column.fieldId() < ADDRESS.field.fieldId()) {
      return null;
    }
    return ALL.stream()
        .filter(kind -> kind.field.fieldId() == column.fieldId())
        .findFirst()
        .orElse(null);
  }

  /** Passes the rows of some files. */
  public static Filter inFiles(List<FileEntry> files) {
    List<Value> locations = files.stream().map(file -> Value.of(file.data().location())).toList();
    return Filter.in(FILE.column(), ValueSet.of(ValueKind.BYTES, locations));
  }

  /** A table's columns, and then all of these. */
  public static Schema addedTo(Schema schema) {
    return new Schema(
        Stream.concat(schema.columns().stream(), ALL.stream().map(kind -> kind.fieldIn(schema)))
            .toList());
  }

  /**
   * The field, with more underscores in front for as long as a column of the table has its name.
   */
  public Types.NestedField fieldIn(Schema schema) {
    String name = field.name();
    while (schema.asStruct().caseInsensitiveField(name) != null) {
      name = "_" + name;
    }
    return Types.NestedField.from(field).withName(name).build();
  }

  public Term.Column column() {
    return new Term.Column(field);
  }

  /** Whether a data file may hold values, which then take the place of those that rows inherit. */
  public boolean mayBeStored() {
    return this == ROW_ID || this == SEQUENCE_NUMBER;
  }
}
