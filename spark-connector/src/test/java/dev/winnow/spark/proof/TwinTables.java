package dev.winnow.spark.proof;

import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.sql;
import static java.util.stream.Collectors.joining;

import dev.winnow.spark.proof.Field.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A random Winnow table and a Parquet table, taken through the same random changes. */
final class TwinTables {
  private static final Map<Kind, Kind> WIDER =
      Map.of(
          Kind.TINYINT,
          Kind.INT,
          Kind.SMALLINT,
          Kind.BIGINT,
          Kind.INT,
          Kind.BIGINT,
          Kind.FLOAT,
          Kind.DOUBLE);

  private final Dice dice;
  private final List<Field> fields = new ArrayList<>();
  private final RandomLayout layout;
  private final List<String> history = new ArrayList<>();
  private final String winnow = freshTable();
  private String parquet = freshSessionTable();
  private int rows;
  private int names;

  TwinTables(Dice dice) {
    this.dice = dice;
    layout = new RandomLayout(dice, fields);
  }

  void create() {
    for (int count = 3 + dice.below(5); count > 0; count--) {
      fields.add(newField("c" + names++));
    }
    StringBuilder indexes = new StringBuilder();
    for (int count = dice.below(4); count > 0; count--) {
      RandomLayout.Index index = layout.index();
      String granularity = index.kind().equals("bitmap") ? "" : " GRANULARITY " + dice.of(1, 1, 3);
      indexes.append(
          ", INDEX i%d %s TYPE %s%s".formatted(names++, index.term(), index.kind(), granularity));
    }
    run(
        "CREATE TABLE %s (%s%s) USING winnow %s %s",
        winnow, columns(), indexes, layout.partitioning(), layout.properties());
    sql("CREATE TABLE %s (%s) USING parquet", parquet, columns());
    insert();
  }

  /** A feature that changes a table adds its statement here. */
  void change() {
    Field field = dice.pick(fields);
    switch (dice.below(9)) {
      case 0 -> {
        RandomLayout.Index index = layout.index();
        run("CREATE INDEX i%d ON %s USING %s (%s)", names++, winnow, index.kind(), index.term());
      }
      case 1 -> {
        Field renamed = field.renamed("c" + names++);
        run("ALTER TABLE %s RENAME COLUMN %s TO %s", winnow, field.name(), renamed.name());
        replace(field, renamed);
      }
      case 2 ->
          fields.stream()
              .filter(f -> f.shape() == Shape.PLAIN && WIDER.containsKey(f.kind()))
              .findFirst()
              .ifPresent(this::widen);
      case 3 -> {
        if (!layout.keys().contains(field)) {
          dropAndAddAgain(field);
        }
      }
      case 4 -> {
        if (field.canBeKey()) {
          run("ALTER TABLE %s SET TBLPROPERTIES ('bitmap_columns' = '%s')", winnow, field.term());
          layout.keys().add(field);
        }
      }
      default -> {}
    }
    insert();
  }

  RandomQueries queries(boolean ansi) {
    return new RandomQueries(dice, fields, layout.keys(), ansi);
  }

  String winnow() {
    return winnow;
  }

  String parquet() {
    return parquet;
  }

  /** What was done to the Winnow table. */
  String history() {
    return String.join(";\n", history);
  }

  void drop() {
    sql("DROP TABLE %s", winnow);
    sql("DROP TABLE %s", parquet);
  }

  private void insert() {
    int count = dice.oneIn(12) ? 25_000 : dice.of(1, 40, 700, 1_024, 2_500, 2_500);
    String values = fields.stream().map(Field::generator).collect(joining(", "));
    sql("INSERT INTO %s SELECT id, %s FROM range(%d, %d)", parquet, values, rows, rows + count);
    run("INSERT INTO %s SELECT * FROM %s WHERE id >= %d", winnow, parquet, rows);
    rows += count;
  }

  private void widen(Field field) {
    Field wider = field.widened(WIDER.get(field.kind()));
    run("ALTER TABLE %s ALTER COLUMN %s TYPE %s", winnow, field.name(), wider.kind().type);
    replace(field, wider);
  }

  private void dropAndAddAgain(Field field) {
    Field added = newField(field.name());
    run("ALTER TABLE %s DROP COLUMN %s", winnow, field.name());
    run("ALTER TABLE %s ADD COLUMN %s", winnow, added.definition());
    fields.remove(field);
    fields.add(added);
    rewriteParquet("* EXCEPT (" + field.name() + "), NULL");
  }

  private void replace(Field before, Field after) {
    fields.replaceAll(field -> field.equals(before) ? after : field);
    layout.keys().replaceAll(field -> field.equals(before) ? after : field);
    rewriteParquet("*");
  }

  private void rewriteParquet(String selection) {
    String before = parquet;
    parquet = freshSessionTable();
    sql("CREATE TABLE %s (%s) USING parquet", parquet, columns());
    sql("INSERT INTO %s SELECT %s FROM %s", parquet, selection, before);
    sql("DROP TABLE %s", before);
  }

  private Field newField(String name) {
    return Field.draw(dice, name, dice.oneIn(4) ? dice.of(Shape.values()) : Shape.PLAIN);
  }

  private String columns() {
    return fields.stream().map(Field::definition).collect(joining(", ", "id BIGINT, ", ""));
  }

  private void run(String statement, Object... arguments) {
    history.add(statement.formatted(arguments));
    sql(statement, arguments);
  }
}
