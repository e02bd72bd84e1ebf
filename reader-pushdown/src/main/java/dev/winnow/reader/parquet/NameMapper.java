package dev.winnow.reader.parquet;

import java.util.List;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Gives the fields of an imported file the ids that the table's name mapping has for their names.
 */
final class NameMapper {
  private final List<SchemaElement> elements;
  private int next = 1;

  private NameMapper(List<SchemaElement> elements) {
    this.elements = elements;
  }

  /** Changes a footer's schema, unless it has ids of its own. */
  static void apply(String nameMapping, List<SchemaElement> elements) {
    if (elements.stream().skip(1).noneMatch(SchemaElement::isSetField_id)) {
      new NameMapper(elements)
          .mapChildren(elements.get(0), NameMappingParser.fromJson(nameMapping).asMappedFields());
    }
  }

  /** A mapping calls the parts of lists and maps by fixed names, whatever the file calls them. */
  private void mapChildren(SchemaElement group, @Nullable MappedFields fields) {
    ConvertedType annotation = group.getConverted_type();
    if (annotation == ConvertedType.LIST) {
      next += isElement(elements.get(next), group) ? 0 : 1;
      mapNext("element", fields);
    } else if (annotation == ConvertedType.MAP || annotation == ConvertedType.MAP_KEY_VALUE) {
      int parts = elements.get(next++).getNum_children();
      for (int i = 0; i < parts; i++) {
        mapNext(i == 0 ? "key" : "value", fields);
      }
    } else {
      for (int i = 0; i < group.getNum_children(); i++) {
        mapNext(elements.get(next).getName(), fields);
      }
    }
  }

  /** Parquet's rules for telling the older layouts of a list, which have no middle level. */
  private boolean isElement(SchemaElement repeated, SchemaElement list) {
    return repeated.getNum_children() != 1
        || elements.get(next + 1).getRepetition_type() == FieldRepetitionType.REPEATED
        || repeated.getName().equals("array")
        || repeated.getName().equals(list.getName() + "_tuple");
  }

  private void mapNext(String name, @Nullable MappedFields fields) {
    SchemaElement element = elements.get(next++);
    Integer id = fields == null ? null : fields.id(name);
    MappedField field = fields == null || id == null ? null : fields.field(id);
    if (field != null) {
      element.setField_id(field.id());
    }
    mapChildren(element, field == null ? null : field.nestedMapping());
  }
}
