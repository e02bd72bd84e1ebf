package dev.winnow.spark.proof;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A random generated column.
 *
 * @param template its expression, with a place for the source
 */
record RandomGenerated(Field field, Field source, String template) {
  /** Null if the source has a collation, which Spark refuses, or a length. */
  static @Nullable RandomGenerated draw(Dice dice, String name, Field source) {
    Kind kind = source.kind();
    if (kind.is(Kind.COLLATED, Kind.CHAR, Kind.VARCHAR)) {
      return null;
    }
    // The expressions are those that filters and indexes have too.
    Map.Entry<String, Kind> choice;
    if (kind.isTime()) {
      choice =
          dice.pick(
              List.of(
                  Map.entry("CAST(%s AS DATE)", Kind.DATE),
                  Map.entry("year(%s)", Kind.INT),
                  Map.entry("date_trunc('HOUR', %s)", Kind.TIMESTAMP)));
    } else if (kind.isInteger()) {
      choice = Map.entry(dice.of("%s %% 3", "%s DIV 10"), Kind.BIGINT);
    } else if (kind.isString()) {
      choice = Map.entry(dice.of("lower(%s)", "substring(%s, 1, 2)"), Kind.STRING);
    } else {
      choice = Map.entry("hash(%s)", Kind.INT);
    }
    // A field that may be null never joins the primary key, whose columns must not change.
    Field field =
        new Field(name, choice.getValue(), Field.Shape.PLAIN, source.distinct(), "id", 1, 0);
    return new RandomGenerated(field, source, choice.getKey());
  }

  String expression() {
    return template.formatted(source.term());
  }

  RandomGenerated replacing(Field before, Field after) {
    return new RandomGenerated(
        field.equals(before) ? after : field, source.equals(before) ? after : source, template);
  }
}
