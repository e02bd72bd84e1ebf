package dev.winnow.writer.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Query;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * What a query asks of a table in one scan, with its constants.
 *
 * @param columns the ids of the leaf fields that it returns
 * @param limit the most rows that it needs, or 0 for all
 */
public record Demand(Filter filter, List<Integer> columns, long limit, ScanUse use) {
  public static Demand of(Query query, ScanUse use) {
    List<Integer> columns =
        query.resultInputs().stream().flatMap(Demand::leafIds).distinct().sorted().toList();
    return new Demand(query.filter(), columns, query.hasLimit() ? query.limit() : 0, use);
  }

  /** The atomic fields of a column, at any depth. */
  public static Stream<Integer> leafIds(Term.Column column) {
    if (column.type().isPrimitiveType()) {
      return Stream.of(column.fieldId());
    }
    return TypeUtil.indexById(Types.StructType.of(column.field())).values().stream()
        .filter(field -> field.type().isPrimitiveType())
        .map(Types.NestedField::fieldId);
  }

  public Stream<Term.Column> filterColumns() {
    return filter.leaves().flatMap(leaf -> leaf.term().inputs().stream()).distinct();
  }

  /** Whether the columns that it tests and arranges by are still there, in the same types. */
  public boolean fits(Schema schema) {
    return use.columns().allMatch(id -> schema.findField(id) != null)
        && filterColumns()
            .allMatch(
                column -> {
                  Type now = schema.findType(column.fieldId());
                  return now != null && (now.isNestedType() || now.equals(column.type()));
                });
  }
}
