package dev.winnow.spark.proof;

import static java.util.stream.Collectors.joining;

/** A random column: atomic values in some container, and how they are spread over the rows. */
record Field(
    String name,
    Kind kind,
    Shape shape,
    int distinct,
    String spread,
    int nullPercent,
    int awkwardPercent) {
  enum Shape {
    PLAIN,
    STRUCT,
    ARRAY,
    MAP
  }

  static Field draw(Dice dice, String name, Shape shape) {
    Kind kind =
        dice.oneIn(3)
            ? dice.of(Kind.INT, Kind.BIGINT, Kind.STRING, Kind.TEXT)
            : dice.of(Kind.values());
    return new Field(
        name,
        // Spark refuses to compare a nested CHAR with a string.
        shape != Shape.PLAIN && kind == Kind.CHAR ? Kind.STRING : kind,
        shape,
        dice.of(1, 3, 8, 40, 300, 20_000),
        dice.of("id", "id DIV 37", "id DIV 700", "HASH", "HASH"),
        dice.of(0, 0, 0, 1, 10, 50, 97),
        dice.of(0, 1, 5, 30));
  }

  String definition() {
    String type =
        switch (shape) {
          case PLAIN -> "%s";
          case STRUCT -> "STRUCT<n: INT, x: %s>";
          case ARRAY -> "ARRAY<%s>";
          case MAP -> "MAP<STRING, %s>";
        };
    return name + " " + type.formatted(kind.type);
  }

  /** An atomic expression that reaches into the column. */
  String term() {
    return switch (shape) {
      case PLAIN -> name;
      case STRUCT -> name + ".x";
      case ARRAY -> "get(" + name + ", 0)";
      case MAP -> name + "['a']";
    };
  }

  boolean canBeKey() {
    return shape == Shape.PLAIN || shape == Shape.STRUCT;
  }

  /** The column's value as a function of {@code id}. */
  String generator() {
    String container =
        switch (shape) {
          case PLAIN -> value(0);
          case STRUCT -> "named_struct('n', CAST(id AS INT), 'x', %s)".formatted(value(0));
          case ARRAY ->
              "slice(array(%s, %s), 1, CAST(id %% 3 AS INT))".formatted(value(0), value(1));
          case MAP ->
              "if(id %% 5 = 0, map(), map(if(id %% 3 = 0, 'c', 'a'), %s, 'b', %s))"
                  .formatted(value(0), value(1));
        };
    return shape == Shape.PLAIN ? container : "if(id % 11 = 0, NULL, " + container + ")";
  }

  /** A constant, which the column often holds. */
  String constant(Dice dice) {
    return dice.oneIn(4)
        ? kind.cast(dice.pick(kind.awkward))
        : kind.ordinary(dice.below(Math.min(distinct, dice.of(50, 2_000)) + 1));
  }

  Field renamed(String newName) {
    return new Field(newName, kind, shape, distinct, spread, nullPercent, awkwardPercent);
  }

  Field widened(Kind wider) {
    return new Field(name, wider, shape, distinct, spread, nullPercent, awkwardPercent);
  }

  private String value(int position) {
    String hash = "xxhash64(id, '%s', %d)".formatted(name, position);
    String number = spread.replace("HASH", hash);
    // Following the spread, nulls and awkward values also come in runs that fill whole granules.
    String percentile = "pmod(xxhash64(%s, '%s'), 100)".formatted(number, name);
    return "CASE WHEN %s < %d THEN NULL WHEN %s >= %d THEN get(array(%s), CAST(pmod(%s, %d) AS INT)) ELSE %s END"
        .formatted(
            percentile,
            nullPercent,
            percentile,
            100 - awkwardPercent,
            kind.awkward.stream().map(kind::cast).collect(joining(", ")),
            number,
            kind.awkward.size(),
            kind.ordinary("pmod(%s, %d)".formatted(number, distinct)));
  }
}
