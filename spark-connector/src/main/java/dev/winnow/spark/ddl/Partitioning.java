package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.LogicalExpressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/**
 * Spark's transforms, which carry both PARTITIONED BY and Spark's own spellings of a distribution
 * and a clustering key.
 */
public final class Partitioning {
  /**
   * Iceberg's bucket transform. Spark gives CLUSTERED BY the same form as a {@code bucket} in
   * PARTITIONED BY, so the parser renames the latter.
   */
  public static final String ICEBERG_BUCKET = "iceberg_bucket";

  /** The transform that declared the keys: Spark wants it back when a later write repeats it. */
  static final String SPELLING = "winnow.spark-transform";

  private static final String CLAUSE = "PARTITIONED BY";
  private static final String BUCKET = "bucket";
  private static final String SORTED_BUCKET = "sorted_bucket";
  private static final String CLUSTER_BY = "cluster_by";

  private Partitioning() {}

  /** Returns the partition spec, and adds the keys to what is declared. */
  static PartitionSpec parse(
      Transform[] transforms, Schema schema, Declared declared, Map<String, String> stored) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (Transform transform : transforms) {
      String name = transform.name().toLowerCase(Locale.ROOT);
      if (List.of(BUCKET, SORTED_BUCKET, CLUSTER_BY).contains(name)) {
        declareKeys(name, transform, declared);
        stored.put(SPELLING, name);
        continue;
      }
      try {
        add(spec, name, transform, schema).build();
      } catch (ValidationException e) {
        throw new IllegalArgumentException(
            CLAUSE + " " + transform.describe() + ": " + e.getMessage(), e);
      }
    }
    return spec.build();
  }

  private static void declareKeys(String name, Transform transform, Declared declared) {
    List<String> before = new ArrayList<>();
    List<String> after = new ArrayList<>();
    List<String> columns = before;
    for (Expression argument : transform.arguments()) {
      if (argument instanceof NamedReference column) {
        columns.add(quoted(column));
      } else {
        declared.add(Property.BUCKET_COUNT, argument.describe());
        columns = after;
      }
    }
    if (!name.equals(CLUSTER_BY)) {
      declared.add(
          Property.DISTRIBUTION_KEY, String.join(",", name.equals(BUCKET) ? after : before));
    }
    if (!name.equals(BUCKET)) {
      declared.add(Property.CLUSTERING_KEY, String.join(",", columns));
    }
  }

  static String quoted(NamedReference column) {
    return SqlText.path(List.of(column.fieldNames()));
  }

  private static PartitionSpec.Builder add(
      PartitionSpec.Builder spec, String name, Transform transform, Schema schema) {
    if (transform.references().length != 1) {
      throw new ValidationException("it must name exactly one column");
    }
    String column =
        ColumnList.require(CLAUSE, String.join(".", transform.references()[0].fieldNames()), schema)
            .name();
    return switch (name) {
      case "identity" -> spec.identity(column);
      case "year", "years" -> spec.year(column, freeName(column + "_year", schema));
      case "month", "months" -> spec.month(column, freeName(column + "_month", schema));
      case "day", "days", "date" -> spec.day(column, freeName(column + "_day", schema));
      case "hour", "hours", "date_hour" -> spec.hour(column, freeName(column + "_hour", schema));
      case "truncate" ->
          spec.truncate(column, width(transform), freeName(column + "_trunc", schema));
      case ICEBERG_BUCKET ->
          spec.bucket(column, width(transform), freeName(column + "_bucket", schema));
      default ->
          throw new ValidationException(
              "the transforms are years, months, days, hours, bucket and truncate");
    };
  }

  /** A name for a transform's partition field, which Iceberg lets share its name with no column. */
  static String freeName(String wanted, Schema schema) {
    return schema.findField(wanted) == null ? wanted : freeName(wanted + "_", schema);
  }

  private static int width(Transform transform) {
    for (Expression argument : transform.arguments()) {
      if (argument instanceof Literal<?> literal
          && literal.value() instanceof Integer width
          && width > 0) {
        return width;
      }
    }
    throw new ValidationException("it needs a positive whole number");
  }

  /** The table's partitioning, then its keys if Spark's own spelling declared them. */
  public static Transform[] transforms(TableVersion table) {
    List<Transform> transforms = new ArrayList<>(partitions(table));
    Layout layout = table.layout();
    NamedReference[] distribution = references(table, layout.distributionKey().stream());
    NamedReference[] clustering =
        references(table, layout.clusteringKey().stream().map(SortColumn::column));
    switch (table.metadata().property(SPELLING, "")) {
      case BUCKET -> transforms.add(LogicalExpressions.bucket(layout.bucketCount(), distribution));
      case SORTED_BUCKET ->
          transforms.add(LogicalExpressions.bucket(layout.bucketCount(), distribution, clustering));
      case CLUSTER_BY -> transforms.add(LogicalExpressions.clusterBy(clustering));
      default -> {}
    }
    return transforms.toArray(Transform[]::new);
  }

  /** The table's PARTITIONED BY alone. */
  public static List<Transform> partitions(TableVersion table) {
    return table.metadata().spec().fields().stream()
        .filter(
            field ->
                !field.transform().isVoid() && table.schema().findField(field.sourceId()) != null)
        .map(
            field ->
                transform(
                    field.transform().toString(), SqlText.column(table.schema(), field.sourceId())))
        .toList();
  }

  /** A value of a spec's field as people read it, such as {@code 2026-01} for a month. */
  @SuppressWarnings("unchecked")
  public static String text(PartitionSpec spec, int position, @Nullable Object value) {
    var transform =
        (org.apache.iceberg.transforms.Transform<?, Object>)
            spec.fields().get(position).transform();
    return transform.toHumanString(spec.partitionType().fields().get(position).type(), value);
  }

  /** From the name in Iceberg's specification, such as {@code day} or {@code bucket[8]}. */
  private static Transform transform(String stored, String column) {
    String[] parts = stored.split("[\\[\\]]", -1);
    return switch (parts[0]) {
      case "identity" -> Expressions.identity(column);
      case "year" -> Expressions.years(column);
      case "month" -> Expressions.months(column);
      case "day" -> Expressions.days(column);
      case "hour" -> Expressions.hours(column);
      default ->
          Expressions.apply(
              parts[0].equals(BUCKET) ? ICEBERG_BUCKET : parts[0],
              Expressions.literal(Integer.parseInt(parts[1])),
              Expressions.column(column));
    };
  }

  private static NamedReference[] references(TableVersion table, Stream<Term.Column> columns) {
    return columns
        .map(column -> Expressions.column(SqlText.column(table.schema(), column.fieldId())))
        .toArray(NamedReference[]::new);
  }
}
