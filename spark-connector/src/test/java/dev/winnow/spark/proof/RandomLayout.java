package dev.winnow.spark.proof;

import static java.util.stream.Collectors.joining;

import dev.winnow.spark.proof.Field.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Draws a table's partitioning, properties and indexes. */
final class RandomLayout {
  private final Dice dice;
  private final List<Field> fields;
  private final List<Field> keys = new ArrayList<>();
  private final List<Field> distributionKey = new ArrayList<>();
  private boolean hasPrimaryKey;
  private String orientation = "column";

  RandomLayout(Dice dice, List<Field> fields) {
    this.dice = dice;
    this.fields = fields;
  }

  /** The fields named so far. */
  List<Field> keys() {
    return keys;
  }

  List<Field> distributionKey() {
    return distributionKey;
  }

  /** A primary key is the distribution key and {@code id}. */
  boolean hasPrimaryKey() {
    return hasPrimaryKey;
  }

  boolean hasColumns() {
    return !orientation.equals("row");
  }

  String partitioning() {
    Field field = dice.pick(fields);
    if (field.shape() != Shape.PLAIN || dice.oneIn(2)) {
      return "";
    }
    List<String> transforms = new ArrayList<>();
    if (field.distinct() <= 8) {
      transforms.add("%s");
    }
    if (field.kind().isTime() && field.distinct() <= 300) {
      transforms.add(
          dice.of(
              "years(%s)", "months(%s)", field.kind() == Kind.DATE ? "months(%s)" : "days(%s)"));
    }
    if (field.kind().is(Kind.INT, Kind.BIGINT, Kind.STRING, Kind.DATE, Kind.DECIMAL, Kind.BINARY)) {
      transforms.add("bucket(3, %s)");
    }
    if (field.kind().is(Kind.STRING, Kind.TEXT)) {
      transforms.add("truncate(2, %s)");
    }
    if (transforms.isEmpty() || field.kind() == Kind.COLLATED) {
      return "";
    }
    keys.add(field);
    return "PARTITIONED BY (" + dice.pick(transforms).formatted(field.name()) + ")";
  }

  String properties() {
    List<String> properties = new ArrayList<>();
    properties.add(property("index_granularity", dice.of(16, 64, 128, 1024)));
    properties.add(
        property("compression", dice.of("zstd", "zstd", "snappy", "gzip", "uncompressed")));
    hasPrimaryKey = dice.oneIn(3);
    if (hasPrimaryKey) {
      distributionKey.addAll(
          choose(2, f -> f.kind().isExact() && f.shape() == Shape.PLAIN && f.nullPercent() == 0));
      properties.add(distribution());
      properties.add(
          property(
              "primary_key",
              distributionKey.stream().map(f -> f.name() + ",").collect(joining()) + "id"));
      properties.add(property("on_conflict", "update"));
      orientation = dice.of("column", "row", "row,column");
      properties.add(property("orientation", orientation));
      if (!hasColumns()) {
        return "TBLPROPERTIES (" + String.join(", ", properties) + ")";
      }
    } else if (dice.oneIn(2)) {
      distributionKey.addAll(choose(2, f -> f.kind().isExact()));
      properties.add(distribution());
    }
    if (!dice.oneIn(4)) {
      properties.add(columns("clustering_key", choose(3, f -> true), "", ":asc", ":desc"));
    }
    if (dice.oneIn(3)) {
      properties.add(columns("segment_key", choose(1, f -> true), ""));
    }
    if (dice.oneIn(2)) {
      properties.add(columns("bitmap_columns", choose(4, f -> true), "", "", ":auto", ":off"));
    }
    if (dice.oneIn(3)) {
      properties.add(
          columns("dictionary_encoding_columns", choose(4, f -> true), "", ":auto", ":off"));
    }
    return "TBLPROPERTIES (" + String.join(", ", properties) + ")";
  }

  String otherOrderAndBuckets() {
    return columns("clustering_key", choose(2, f -> true), "", ":desc") + ", " + distribution();
  }

  String propertiesOfCopy() {
    return "TBLPROPERTIES (%s, %s)"
        .formatted(distribution(), columns("clustering_key", distributionKey, "", "", ":desc"));
  }

  /** The clauses that follow the kind are given for a sorted index only. */
  record Index(String term, String kind, int granularity, String clauses) {
    String clause(String name) {
      if (kind.equals("sorted")) {
        return "INDEX %s (%s) TYPE sorted %s".formatted(name, term, clauses);
      }
      return "INDEX %s %s TYPE %s%s"
          .formatted(name, term, kind, kind.equals("bitmap") ? "" : " GRANULARITY " + granularity);
    }
  }

  Index index() {
    Field field = dice.pick(fields);
    keys.add(field);
    if (field.shape() == Shape.ARRAY) {
      return index(field.name(), "bloom_filter");
    } else if (field.shape() == Shape.MAP) {
      return index(
          dice.of("map_keys(%s)", "map_values(%s)").formatted(field.name()), "bloom_filter");
    } else if (dice.oneIn(2)) {
      return sorted(field);
    } else if (field.kind().isString() && !dice.oneIn(3)) {
      return index(
          dice.of("%s", "%s", "lower(%s)").formatted(field.term()),
          dice.of("token", "ngram", "ngram", "set"));
    }
    String term =
        field.kind().isTime() && dice.oneIn(3) ? "year(" + field.term() + ")" : field.term();
    return index(term, dice.of("minmax", "set", "bloom_filter", "bitmap"));
  }

  private Index index(String term, String kind) {
    return new Index(term, kind, dice.of(1, 1, 3), "");
  }

  private Index sorted(Field first) {
    List<String> terms = new ArrayList<>();
    terms.add(
        first.kind().isString() && dice.oneIn(4) ? "lower(" + first.term() + ")" : first.term());
    choose(1, field -> !field.equals(first)).stream()
        .filter(field -> dice.oneIn(2))
        .forEach(field -> terms.add(field.term()));
    List<Field> included = dice.oneIn(2) ? fields : dice.some(fields, 2);
    return new Index(
        terms.stream().map(term -> term + dice.of("", " ASC", " DESC")).collect(joining(", ")),
        "sorted",
        1,
        included.stream().map(field -> ", " + field.name()).collect(joining("", "INCLUDE (id", ")"))
            + dice.of("", "", " OPTIONS (hashed, hash_partitions = 3)"));
  }

  private String distribution() {
    return columns("distribution_key", distributionKey, "")
        + ", "
        + property("bucket_count", dice.of(1, 2, 3, 4, 8));
  }

  private List<Field> choose(int most, Predicate<Field> accepted) {
    List<Field> chosen =
        dice.some(fields.stream().filter(Field::canBeKey).filter(accepted).toList(), most);
    keys.addAll(chosen);
    return chosen;
  }

  private String columns(String name, List<Field> chosen, String... suffixes) {
    return property(
        name,
        chosen.isEmpty()
            ? "id"
            : chosen.stream().map(f -> f.term() + dice.of(suffixes)).collect(joining(",")));
  }

  private static String property(String name, Object value) {
    return "'%s' = '%s'".formatted(name, value);
  }
}
