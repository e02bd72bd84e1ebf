package dev.winnow.format.generated;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * A top-level column whose value in each row is that of an expression of other columns.
 *
 * @param inputTypes those that the expression's fields had when it was declared, in their order
 */
public record GeneratedColumn(int fieldId, StoredTerm expression, List<String> inputTypes) {
  public static GeneratedColumn declared(int fieldId, StoredTerm expression, Schema schema) {
    return new GeneratedColumn(fieldId, expression, inputTypes(expression, schema));
  }

  /** Those of a version's schema, in its order. */
  public static List<GeneratedColumn> of(TableVersion table) {
    return of(table.schema(), table.metadata().properties());
  }

  /** A column whose input another engine has dropped or widened is an ordinary one from then on. */
  public static List<GeneratedColumn> of(Schema schema, Map<String, String> properties) {
    return schema.columns().stream()
        .flatMap(field -> Stream.ofNullable(properties.get(property(field.fieldId()))))
        .map(GeneratedColumn::parse)
        .filter(column -> column.inputTypes.equals(inputTypes(column.expression, schema)))
        .toList();
  }

  /**
   * Whether a file's values are known to be those of the expressions. Other engines know nothing of
   * them, and may have written anything.
   */
  public static boolean holdIn(@Nullable DataFileName file) {
    return file != null;
  }

  public void addTo(Map<String, String> properties) {
    properties.put(property(fieldId), JsonUtil.mapper().valueToTree(this).toString());
  }

  private static GeneratedColumn parse(String json) {
    try {
      return JsonUtil.mapper()
          .readerFor(GeneratedColumn.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readValue(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException("A table property is not a generated column: " + json, e);
    }
  }

  private static String property(int fieldId) {
    return TableDefinition.FIELD_PROPERTY_PREFIX + fieldId + ".generated";
  }

  private static List<String> inputTypes(StoredTerm expression, Schema schema) {
    return expression.fieldIds().stream()
        .map(schema::findType)
        .map(type -> type == null ? "dropped" : type.isNestedType() ? "nested" : type.toString())
        .toList();
  }
}
