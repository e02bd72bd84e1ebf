package dev.winnow.format.layout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.winnow.format.filter.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/** Every layout that a table has had, as a JSON array in one property. The last is current. */
public final class Layouts {
  public static final String PROPERTY = "winnow.layouts";

  private Layouts() {}

  /** The layouts, each at the position of its id, with the names that the schema gives. */
  public static List<Layout> parse(Map<String, String> properties, Schema schema) {
    List<Layout> layouts = new ArrayList<>();
    for (JsonNode layout : array(properties)) {
      List<SortColumn> clustering = new ArrayList<>();
      for (JsonNode key : layout.required("clustering-key")) {
        clustering.add(new SortColumn(column(key, schema), key.required("descending").asBoolean()));
      }
      layouts.add(
          new Layout(
              layouts.size(),
              columns(layout.required("distribution-key"), schema),
              layout.required("bucket-count").asInt(),
              clustering,
              columns(layout.required("segment-key"), schema),
              layout.required("granularity").asInt(),
              orientation(layout.path("orientation").asText("column"))));
    }
    return List.copyOf(layouts);
  }

  /** The property's value with one more layout, whose id becomes its position. */
  public static String append(Map<String, String> properties, Layout layout) {
    ArrayNode layouts = array(properties);
    ObjectNode added = layouts.addObject();
    ArrayNode distribution = added.putArray("distribution-key");
    layout.distributionKey().forEach(key -> add(distribution, key));
    added.put("bucket-count", layout.bucketCount());
    ArrayNode clustering = added.putArray("clustering-key");
    layout
        .clusteringKey()
        .forEach(key -> add(clustering, key.column()).put("descending", key.descending()));
    ArrayNode segment = added.putArray("segment-key");
    layout.segmentKey().forEach(key -> add(segment, key));
    added.put("granularity", layout.granularity());
    if (layout.orientation() != Orientation.COLUMN) {
      added.put("orientation", layout.orientation().toString());
    }
    return layouts.toString();
  }

  private static Orientation orientation(String name) {
    return Objects.requireNonNull(
        Orientation.named(name), () -> PROPERTY + " has the unknown orientation " + name);
  }

  private static ArrayNode array(Map<String, String> properties) {
    return JsonUtil.parse(properties.getOrDefault(PROPERTY, "[]"), ArrayNode.class::cast);
  }

  private static ObjectNode add(ArrayNode key, Term.Column column) {
    return key.addObject().put("field-id", column.fieldId()).put("type", column.type().toString());
  }

  private static List<Term.Column> columns(JsonNode key, Schema schema) {
    List<Term.Column> columns = new ArrayList<>();
    key.forEach(column -> columns.add(column(column, schema)));
    return columns;
  }

  private static Term.Column column(JsonNode column, Schema schema) {
    int id = column.required("field-id").asInt();
    Type type = Types.fromPrimitiveString(column.required("type").asText());
    if (type.equals(schema.findType(id))) {
      return Term.Column.of(schema, id);
    }
    String name = Objects.requireNonNullElse(schema.findColumnName(id), "#" + id);
    return new Term.Column(Types.NestedField.optional(id, name, type));
  }
}
