package dev.winnow.spark.proof;

import dev.winnow.spark.proof.Field.Shape;
import java.util.List;

/** Draws WHERE clauses over a table's fields. */
record RandomFilters(Dice dice, List<Field> fields) {

  String draw() {
    return tree(dice.of(0, 0, 1, 1, 2, 3));
  }

  private String tree(int depth) {
    if (depth == 0) {
      return dice.oneIn(8) ? "NOT (" + leaf() + ")" : leaf();
    }
    return switch (dice.below(10)) {
      case 0, 1, 2, 3 -> "(%s AND %s)".formatted(tree(depth - 1), tree(dice.below(depth)));
      case 4, 5, 6 -> "(%s OR %s)".formatted(tree(depth - 1), tree(dice.below(depth)));
      case 7, 8 -> "NOT (" + tree(depth - 1) + ")";
      default ->
          "((%s) IS %s)"
              .formatted(tree(depth - 1), dice.of("NULL", "NOT TRUE", "FALSE", "NOT FALSE"));
    };
  }

  private String leaf() {
    if (dice.oneIn(12)) {
      return dice.of("id < ", "id >= ", "id = ", "id % 3001 <> ") + dice.below(3_000);
    }
    Field field = dice.pick(fields);
    String term = field.term();
    if (field.shape() != Shape.PLAIN && dice.oneIn(2)) {
      return onContainer(field);
    }
    return switch (dice.below(12)) {
      case 0, 1 -> term + " = " + field.constant(dice);
      case 2, 3, 4 -> term + comparison() + field.constant(dice);
      case 5 -> "%s BETWEEN %s AND %s".formatted(term, field.constant(dice), field.constant(dice));
      case 6, 7 ->
          "%s %s (%s%s)"
              .formatted(
                  term,
                  dice.of("IN", "IN", "NOT IN"),
                  Dice.list(dice.oneIn(20) ? 250 : dice.of(2, 3, 12), () -> field.constant(dice)),
                  dice.oneIn(8) ? ", NULL" : "");
      case 8 -> term + dice.of(" IS NULL", " IS NOT NULL");
      default -> onExpression(field);
    };
  }

  private String comparison() {
    return dice.of(" < ", " <= ", " > ", " >= ", " <> ", " <=> ", " = ");
  }

  private String onContainer(Field field) {
    String name = field.name();
    if (dice.oneIn(4)) {
      return name + dice.of(" IS NULL", " IS NOT NULL");
    }
    return switch (field.shape()) {
      case ARRAY ->
          dice.of(
                  "array_contains(%s, %s)",
                  "array_contains(%s, %s)",
                  "arrays_overlap(%s, array(%s))",
                  "exists(%s, e -> e > %s)")
              .formatted(name, field.constant(dice));
      case MAP ->
          dice.of(
                  "array_contains(map_values(%s), %s)",
                  "map_contains_key(%s, 'c')", "size(%s) = 0", "%s['b'] = %s")
              .formatted(name, field.constant(dice));
      default -> name + ".n" + comparison() + dice.below(3_000);
    };
  }

  private String onExpression(Field field) {
    String term = field.term();
    Kind kind = field.kind();
    if (kind.isString()) {
      return onString(term);
    } else if (kind.isTime()) {
      return dice.of(
              "year(%s)" + comparison() + "1970",
              "CAST(%s AS DATE)" + comparison() + "DATE '1970-01-01'",
              "%s" + comparison() + "'1970-01-02'",
              "%s" + comparison() + "TIMESTAMP '1969-12-31 18:30:00'")
          .formatted(term);
    } else if (kind.isInteger()) {
      return dice.of(
              "%s" + comparison() + dice.of("2.5", "-3.0D", "3000000000", "1E30", "'7'"),
              "%s %% 3 = 1",
              "CAST(%s AS STRING) LIKE '1%%'",
              "(%1$s <> 0 AND 100 / %1$s > 9)")
          .formatted(term);
    } else if (kind.isFloating()) {
      return dice.of("isnan(%s)", "%s" + comparison() + dice.of("0", "0.1D", "0.1F"), "abs(%s) < 1")
          .formatted(term);
    }
    Field other = dice.pick(fields.stream().filter(f -> f.kind() == kind).toList());
    return dice.oneIn(2)
        ? term + comparison() + other.term()
        : "coalesce(%s, %s) = %s".formatted(term, field.constant(dice), field.constant(dice));
  }

  private String onString(String term) {
    String piece =
        dice.of(
            "k",
            "k1",
            "K2",
            "1",
            "item/1",
            "node3",
            " by node",
            "e3 ok",
            "GET",
            "é",
            "😀",
            "",
            "kkkk",
            "10.0");
    return dice.of(
            "%s LIKE '%s%%'",
            "%s LIKE '%%%s'",
            "%s LIKE '%%%s%%'",
            "%s LIKE '%%%s_%%ok'",
            "%s LIKE '_%s%%'",
            "%s LIKE '%%\\\\%%%s%%'",
            "%s ILIKE '%%%s%%'",
            "startswith(%s, '%s')",
            "contains(%s, '%s')",
            "has_token(%s, '%s')",
            "lower(%s) = '%s'",
            "substring(%s, 1, 2) = '%s'",
            "length(%s) > length('%s')")
        .formatted(term, piece);
  }
}
