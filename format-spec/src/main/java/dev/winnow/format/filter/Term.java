package dev.winnow.format.filter;

import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What a filter tests or an index holds. Terms match by field id and type, never by name. */
public sealed interface Term extends Serializable {
  Type type();

  /** The columns from which the term is computed. */
  List<Column> inputs();

  /** Equal for two terms exactly when an index on one holds the values of the other. */
  String key();

  /** The term as a user would write it. */
  String name();

  /**
   * A top-level field, or one nested in structs. A nested type may be pruned to some fields.
   *
   * @param structId the struct around a field that has an initial default, which holds only where
   *     that struct is not null
   */
  record Column(Types.NestedField field, @Nullable Integer structId) implements Term {
    public Column(Types.NestedField field) {
      this(field, null);
    }

    /** The field with this id, named by its whole path. */
    public static Column of(Schema schema, int fieldId) {
      Types.NestedField field = schema.findField(fieldId);
      return new Column(
          Types.NestedField.from(field).withName(schema.findColumnName(fieldId)).build(),
          field.initialDefault() == null
              ? null
              : TypeUtil.indexParents(schema.asStruct()).get(fieldId));
    }

    /** The same field, narrowed to the nested fields of a type. */
    public Column prunedTo(Type type) {
      return new Column(Types.NestedField.from(field).ofType(type).build(), structId);
    }

    public int fieldId() {
      return field.fieldId();
    }

    @Override
    public Type type() {
      return field.type();
    }

    @Override
    public List<Column> inputs() {
      return List.of(this);
    }

    @Override
    public String key() {
      // A decimal that is widened past 18 digits changes its form, also as an element of a list.
      Type values = type().isListType() ? type().asListType().elementType() : type();
      boolean isBytes = values.isPrimitiveType() && ValueKind.of(values) == ValueKind.BYTES;
      return (isBytes ? "b" : "c") + fieldId();
    }

    @Override
    public String name() {
      return field.name();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Column column
          && fieldId() == column.fieldId()
          && type().equals(column.type());
    }

    @Override
    public int hashCode() {
      return fieldId();
    }
  }

  /**
   * A deterministic expression that the engine computes.
   *
   * @param identity covers all that the values depend on: the operations, the inputs' field ids and
   *     types, and any time zone or error mode
   */
  record Expression(
      String identity, String name, List<Column> inputs, Type type, Evaluator evaluator)
      implements Term {
    @Override
    public String key() {
      return "e" + identity;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Expression expression && identity.equals(expression.identity);
    }

    @Override
    public int hashCode() {
      return identity.hashCode();
    }
  }

  /** Computes an expression. Thread-safe; throws the engine's own error if a row fails. */
  interface Evaluator extends Serializable {
    /** One result for each row of the inputs, which are in the order of {@link Term#inputs()}. */
    Vector evaluate(List<Vector> inputs);
  }
}
