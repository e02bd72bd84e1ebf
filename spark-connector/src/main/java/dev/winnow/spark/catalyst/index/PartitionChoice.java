package dev.winnow.spark.catalyst.index;

import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.spark.catalyst.parser.SqlTokens;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * One part of {@code IN PARTITION (...)}. The value is the partition's own, as its folder shows it
 * ({@code '2026-01'}, a bucket's number), or one of the column that the partition is made from.
 *
 * @param name of a partition field or of its column; null for a bare value, which goes by position
 * @param isPlainName false for a column inside a transform, as in {@code days(ts)}
 * @param value a constant in SQL
 */
record PartitionChoice(@Nullable String name, boolean isPlainName, String value) {
  /** Reads what follows IN PARTITION: a list in parentheses, or one choice without them. */
  static List<PartitionChoice> parseAll(SqlTokens statement) {
    List<SqlTokens> items = statement.sees("(") ? statement.list() : List.of(statement.until());
    if (items.isEmpty() || items.stream().anyMatch(SqlTokens::atEnd)) {
      throw statement.expected("a partition's value");
    }
    return items.stream().map(PartitionChoice::parse).toList();
  }

  private static PartitionChoice parse(SqlTokens item) {
    SqlTokens left = item.until("=");
    if (!item.accept("=")) {
      return new PartitionChoice(null, false, left.text());
    }
    List<String> name = left.dottedName();
    if (left.sees("(")) {
      // A transform such as days(ts) or bucket(8, id) is known by its column, which comes last.
      name = left.list().stream().reduce((first, second) -> second).orElse(left).dottedName();
      return new PartitionChoice(String.join(".", name), false, item.text());
    }
    left.expectEnd();
    return new PartitionChoice(String.join(".", name), true, item.text());
  }

  /** Passes the files that may hold rows of the partitions that fit all the choices. */
  static Predicate<FileEntry> files(List<PartitionChoice> choices, TableVersion table) {
    return IntStream.range(0, choices.size())
        .mapToObj(position -> choices.get(position).files(position, table))
        .reduce(file -> true, Predicate::and);
  }

  private Predicate<FileEntry> files(int position, TableVersion table) {
    PartitionField field = field(position, table);
    Types.NestedField source = table.schema().findField(field.sourceId());
    Literal given = constant();
    Object text = cast(given, DataTypes.StringType);
    boolean isOfColumn = isPlainName && names(table.schema().findColumnName(source.fieldId()));
    // A bare number is the number of a bucket, not a value to be hashed.
    boolean mayBeOfColumn = isOfColumn || field.transform().preservesOrder();
    DataType sourceType = SparkTypes.toSpark(source, table.metadata().properties());
    // 2026 is a year, not that many seconds.
    boolean isNumberOfTime =
        given.dataType() instanceof NumericType && sourceType instanceof DatetimeType;
    Object sourceValue = mayBeOfColumn && !isNumberOfTime ? cast(given, sourceType) : null;
    if (text != null && sourceValue == null && field.transform().isIdentity()) {
      throw new IllegalArgumentException(
          "IN PARTITION: %s is not a value of %s, which is %s"
              .formatted(value, field.name(), sourceType.sql()));
    }
    @SuppressWarnings("unchecked")
    Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
    Type type = transform.getResultType(source.type());
    Set<String> wanted = new HashSet<>();
    if (sourceValue != null) {
      Object stored =
          IcebergValues.toJava(source.type(), SparkValues.toValue(sourceValue, sourceType));
      wanted.add(transform.toHumanString(type, transform.bind(source.type()).apply(stored)));
    }
    if (sourceValue == null || !isOfColumn) {
      wanted.add(String.valueOf(text));
    }
    return file -> {
      int at =
          file.spec().fields().stream()
              .map(PartitionField::fieldId)
              .toList()
              .indexOf(field.fieldId());
      return at < 0
          || wanted.contains(
              transform.toHumanString(
                  type, file.data().partition().get(at, type.typeId().javaClass())));
    };
  }

  private PartitionField field(int position, TableVersion table) {
    List<PartitionField> fields = table.metadata().spec().fields();
    if (name == null && position < fields.size()) {
      return fields.get(position);
    }
    return Stream.concat(
            fields.stream().filter(field -> names(field.name())),
            fields.stream().filter(field -> names(table.schema().findColumnName(field.sourceId()))))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    fields.isEmpty()
                        ? "IN PARTITION: the table is not partitioned; leave the clause out"
                        : "IN PARTITION: %s; the table is partitioned by %s"
                            .formatted(
                                name == null
                                    ? "there are too many values"
                                    : "there is no partition field " + name,
                                fields.stream()
                                    .map(PartitionField::name)
                                    .collect(Collectors.joining(", ")))));
  }

  private boolean names(String candidate) {
    return candidate.equalsIgnoreCase(name);
  }

  private Literal constant() {
    if (SparkSession.active().range(1).selectExpr(value).queryExecution().optimizedPlan()
            instanceof Project project
        && project.projectList().head() instanceof Alias alias
        && alias.child() instanceof Literal constant) {
      return constant;
    }
    throw new IllegalArgumentException("IN PARTITION: " + value + " is not a constant");
  }

  private static @Nullable Object cast(Literal constant, DataType type) {
    Cast cast =
        new Cast(
            constant, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.TRY());
    return cast.resolved() ? cast.eval(null) : null;
  }
}
