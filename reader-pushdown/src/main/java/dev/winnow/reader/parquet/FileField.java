package dev.winnow.reader.parquet;

import java.util.List;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * A node of a file's schema.
 *
 * @param definition the level from which this field is not null
 * @param repetition the number of repeated fields from the root to this one
 * @param presence the definition level from which the innermost enclosing list has an element
 * @param firstLeaf the position among the file's columns of this field, or of the first below it
 */
record FileField(
    SchemaElement element,
    int definition,
    int repetition,
    int presence,
    int firstLeaf,
    List<FileField> children) {

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  boolean hasId(int fieldId) {
    return element.isSetField_id() && element.getField_id() == fieldId;
  }

  /** Written while its type was unknown, so it holds only nulls. */
  boolean isAlwaysNull() {
    return element.isSetLogicalType() && element.getLogicalType().isSetUNKNOWN();
  }

  @Nullable FileField child(String name) {
    return children.stream().filter(c -> c.element.getName().equals(name)).findAny().orElse(null);
  }
}
