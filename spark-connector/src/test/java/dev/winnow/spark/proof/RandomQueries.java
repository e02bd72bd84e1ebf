package dev.winnow.spark.proof;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/**
 * Draws queries over <code>{t}</code> and its copy <code>{u}</code> that have exactly one right
 * answer.
 */
final class RandomQueries {
  record Query(String text, boolean ordered) {}

  private final Dice dice;
  private final List<Field> fields;
  private final RandomLayout layout;
  private final int rows;
  private final boolean ansi;

  /** Filters, joins, groups and orders lean towards the columns that the layout names. */
  RandomQueries(Dice dice, List<Field> fields, RandomLayout layout, int rows, boolean ansi) {
    this.dice = dice;
    this.fields = fields;
    this.layout = layout;
    this.rows = rows;
    this.ansi = ansi;
  }

  Query draw() {
    return switch (dice.below(16)) {
      case 0, 1, 2 -> new Query(aggregate(), false);
      case 3, 4 -> new Query(grouped(), false);
      case 5, 6, 7 -> new Query(top(), true);
      case 12, 13 -> new Query(starJoin(), false);
      case 8, 9, 11 -> new Query(dice.oneIn(3) ? joinThroughOthers() : join(), false);
      case 10 -> new Query(dice.oneIn(2) ? window() : other(), false);
      default -> new Query("SELECT %s FROM {t} WHERE %s".formatted(projection(), filter()), false);
    };
  }

  private String filter() {
    List<Field> leaning = new ArrayList<>(fields);
    leaning.addAll(layout.keys());
    return new RandomFilters(dice, leaning).draw();
  }

  private String source() {
    return dice.oneIn(3) ? "{t}" : "{t} WHERE " + filter();
  }

  private List<Field> someKeys() {
    if (!layout.distributionKey().isEmpty() && dice.oneIn(3)) {
      return layout.distributionKey();
    }
    return dice.some(layout.keys().isEmpty() || dice.oneIn(3) ? fields : layout.keys(), 2);
  }

  private String projection() {
    return dice.oneIn(4)
        ? "*"
        : dice.some(fields, 3).stream()
            .map(f -> dice.of(f.name(), f.term()))
            .collect(joining(", ", "id, ", ""));
  }

  private String aggregates() {
    return Dice.list(1 + dice.below(3), this::function);
  }

  private String function() {
    Field field = dice.pick(fields);
    Kind kind = field.kind();
    List<String> choices =
        new ArrayList<>(
            List.of(
                "count(*)",
                "count(*)",
                "count(%s)",
                kind.canonical("min(%s)"),
                kind.canonical("max(%s)")));
    // Other sums depend on the order of their terms, by rounding or by overflow on the way.
    if (kind.is(Kind.TINYINT, Kind.SMALLINT, Kind.INT, Kind.SHORT_DECIMAL, Kind.DECIMAL)) {
      choices.addAll(List.of("sum(%s)", "sum(%s)", "avg(%s)"));
    } else if (kind == Kind.BIGINT && !ansi) {
      choices.add("sum(%s)");
    }
    if (dice.oneIn(4)) {
      choices.addAll(
          List.of("count(DISTINCT %s)", "sum(id)", "count(%s) FILTER (WHERE id %% 2 = 0)"));
    }
    return dice.pick(choices).formatted(field.term());
  }

  private String aggregate() {
    return "SELECT %s FROM %s".formatted(aggregates(), source());
  }

  private String grouped() {
    List<Field> groups = someKeys();
    return "SELECT %s%s FROM %s GROUP BY %s"
        .formatted(
            canonical(groups), dice.oneIn(5) ? "" : ", " + aggregates(), source(), terms(groups));
  }

  private String top() {
    List<Field> order = someKeys();
    String by =
        order.stream()
            .map(f -> f.term() + dice.of("", " DESC", " NULLS LAST", " DESC NULLS FIRST"))
            .collect(joining(", "));
    String limit =
        "LIMIT "
            + dice.of(1, 3, 10, 100, 1_500)
            + (dice.oneIn(4) ? " OFFSET " + dice.of(1, 7, 200) : "");
    // Ties may come in any order, so either id breaks them or they cannot be told apart.
    return dice.oneIn(2)
        ? "SELECT %s FROM %s ORDER BY %s, id %s".formatted(projection(), source(), by, limit)
        : "SELECT %s FROM %s ORDER BY %s %s".formatted(canonical(order), source(), by, limit);
  }

  private String join() {
    List<Field> on = someKeys();
    String type =
        dice.of("INNER", "INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI");
    String totals = "count(*), sum(a.id)" + (type.startsWith("LEFT ") ? "" : ", sum(b.id)");
    String from =
        "%s a %s JOIN %s b ON %s"
            .formatted(side(on, source()), type, smallSide(on), condition(on, "b"));
    if (dice.oneIn(4)) {
      from +=
          " LEFT %s JOIN %s c ON %s"
              .formatted(dice.of("SEMI", "ANTI"), smallSide(on), condition(on, "c"));
    }
    return "SELECT %s %s FROM %s %s"
        .formatted(
            dice.of("", "", "/*+ MERGE(a, b) */", "/*+ SHUFFLE_HASH(b) */", "/*+ BROADCAST(b) */"),
            totals,
            from,
            dice.oneIn(3) ? "GROUP BY a.k0" : "");
  }

  /** Aggregates of one table, which its scan may compute before the join. */
  private String starJoin() {
    List<Field> on = List.of(someKeys().get(0));
    String key = on.get(0).term();
    String type = dice.of("INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI");
    String groups =
        type.startsWith("LEFT ") ? "" : dice.of("", "GROUP BY b_id", "GROUP BY b_id % 3");
    return "SELECT %s FROM (SELECT * FROM %s) %s JOIN (SELECT id AS b_id, k0 AS b_key FROM %s) ON %s %s b_key %s"
        .formatted(
            aggregates(), source(), type, smallSide(on), key, dice.of("=", "=", "<=>"), groups);
  }

  /** Some dozens of rows at most, since a key with few values multiplies them. */
  private String smallSide(List<Field> on) {
    return side(
        on,
        "%s WHERE id %% %d = 1 AND %s"
            .formatted(
                dice.of("{t}", "{u}", "{u}"),
                2 + rows / dice.of(2, 30),
                dice.oneIn(2) ? "true" : filter()));
  }

  private static String side(List<Field> on, String source) {
    return on.stream()
        .map(f -> f.term() + " AS k" + on.indexOf(f))
        .collect(joining(", ", "(SELECT id, ", " FROM " + source + ")"));
  }

  private String condition(List<Field> on, String other) {
    String equal = dice.of("=", "=", "=", "<=>");
    return on.stream()
        .map(f -> "a.k%d %s %s.k%1$d".formatted(on.indexOf(f), equal, other))
        .collect(joining(" AND "));
  }

  /** A small table's keys, which reach the scan through an aggregate, a window or another join. */
  private String joinThroughOthers() {
    String key = someKeys().get(0).term();
    String rows = "(SELECT id, %s AS k FROM %s)".formatted(key, source());
    String few =
        "(SELECT id, %s AS k FROM {t} WHERE id %% %d = 5)".formatted(key, dice.of(97, 499));
    String totals = "(SELECT k, max(id) AS id FROM %s GROUP BY k)".formatted(rows);
    String large =
        dice.of(
            totals,
            "(SELECT k, rank() OVER (PARTITION BY k ORDER BY id) AS id FROM %s)".formatted(rows),
            "(SELECT * FROM %s UNION ALL SELECT id, k FROM %s)".formatted(rows, totals),
            "(SELECT x.* FROM %s x %s JOIN %s y ON x.k = y.k AND x.id < y.id)"
                .formatted(rows, dice.of("INNER", "LEFT", "LEFT SEMI", "LEFT ANTI"), totals));
    return ("SELECT %s count(*), sum(a.id), sum(b.id) FROM %s a JOIN %s b ON a.k %s b.k"
            + " %s JOIN %s c ON c.k = b.k AND c.id > a.id")
        .formatted(
            dice.of("", "/*+ BROADCAST(b) */"),
            large,
            few,
            dice.of("=", "=", "<=>"),
            dice.of("INNER", "LEFT", "LEFT SEMI", "LEFT ANTI"),
            totals);
  }

  private String window() {
    return "SELECT id, %s OVER (PARTITION BY %s ORDER BY %s%s, id) FROM %s"
        .formatted(
            dice.of("row_number()", "sum(id)", "lag(id)"),
            terms(someKeys()),
            someKeys().get(0).term(),
            dice.of("", " DESC"),
            source());
  }

  private String other() {
    String term = someKeys().get(0).term();
    return switch (dice.below(5)) {
      case 0 ->
          "SELECT count(*) FROM (SELECT * FROM %s LIMIT %d OFFSET %d)"
              .formatted(source(), dice.of(1, 50, 2_000), dice.of(0, 30));
      case 1 ->
          "SELECT id FROM {t} WHERE %s %s (SELECT %s FROM {t} WHERE id < 9)"
              .formatted(term, dice.of("IN", "NOT IN"), term);
      case 2 ->
          "SELECT id FROM {t} WHERE %s = (SELECT max(%s) FROM %s)".formatted(term, term, source());
      case 3 ->
          "SELECT count(*), sum(id) FROM %s GROUP BY %s UNION ALL SELECT count(*), sum(id) FROM %s GROUP BY %s"
              .formatted(source(), term, source(), term);
      default ->
          "SELECT count(*) FROM (SELECT %s FROM %s UNION ALL SELECT %s FROM %s) u(k) GROUP BY k"
              .formatted(term, source(), term, source());
    };
  }

  private static String terms(List<Field> fields) {
    return fields.stream().map(Field::term).collect(joining(", "));
  }

  private static String canonical(List<Field> fields) {
    return fields.stream()
        .map(f -> f.kind().canonical(f.term()) + " AS o" + fields.indexOf(f))
        .collect(joining(", "));
  }
}
