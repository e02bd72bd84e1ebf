package dev.winnow.spark.proof;

import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.proof.Field.Shape;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;

/** A random Winnow table and a Parquet table, taken through the same random changes. */
final class TwinTables {
  private static final Path REMOTE_ROOT = SharedSpark.freshPath();

  /** A small table on a local disk is read by the driver; a remote one goes to tasks sooner. */
  static final Map<String, String> REMOTE_STORAGE = FolderFileSystem.settings("hdfs", REMOTE_ROOT);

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
  private final List<RandomGenerated> generated = new ArrayList<>();
  private final RandomLayout layout;
  private final List<String> history = new ArrayList<>();
  private final String winnow = freshTable();
  private final String copy = freshTable();
  private final boolean isRemote;
  private String parquet = freshSessionTable();
  private boolean isDamaged;
  private int rows;
  private int names;

  TwinTables(Dice dice) {
    this.dice = dice;
    layout = new RandomLayout(dice, fields);
    isRemote = dice.oneIn(2);
  }

  void create() {
    for (int count = 3 + dice.below(5); count > 0; count--) {
      fields.add(newField("c" + names++));
    }
    for (Field source : dice.oneIn(3) ? List.<Field>of() : dice.some(fields, 2)) {
      RandomGenerated column = RandomGenerated.draw(dice, "c" + names++, source);
      if (column != null) {
        generated.add(column);
        fields.add(dice.below(fields.size() + 1), column.field());
        layout.keys().addAll(List.of(source, column.field()));
      }
    }
    StringBuilder indexes = new StringBuilder();
    for (int count = dice.below(5); count > 0; count--) {
      indexes.append(", ").append(layout.index().clause("i" + names++));
    }
    run(
        "CREATE TABLE %s (%s%s) USING winnow %s %s %s",
        winnow,
        columns(field -> field.definition() + generation(field, "", " GENERATED ALWAYS AS (%s)")),
        indexes,
        layout.partitioning(),
        location(winnow),
        layout.properties());
    sql("CREATE TABLE %s (%s) USING parquet", parquet, columns());
    insert();
  }

  /** A feature that changes a table adds its statement here. */
  void change() {
    Field field = dice.pick(fields);
    switch (dice.below(18)) {
      case 0 -> {
        RandomLayout.Index index = layout.index();
        run(
            "CREATE INDEX i%d ON %s USING %s (%s) %s",
            names++, winnow, index.kind(), index.term(), index.clauses());
      }
      case 1 -> run("ALTER TABLE %s ADD %s", winnow, layout.index().clause("i" + names++));
      case 2 -> {
        Field renamed = field.renamed("c" + names++);
        run("ALTER TABLE %s RENAME COLUMN %s TO %s", winnow, field.name(), renamed.name());
        replace(field, renamed);
      }
      case 3 ->
          fields.stream()
              .filter(f -> f.shape() == Shape.PLAIN && WIDER.containsKey(f.kind()))
              .filter(f -> generated.stream().noneMatch(column -> column.source().equals(f)))
              .findFirst()
              .ifPresent(this::widen);
      case 4 -> dropAndAddAgain(field);
      case 5 -> changeBitmaps(field);
      case 6 -> delete();
      case 7, 11 -> update(field);
      case 10, 12 -> merge();
      case 8 -> overwrite();
      case 9 -> damageIndexFile();
      case 13, 14 -> changeLayout();
      case 15, 16 -> compact();
      default -> insert();
    }
    if (!dice.oneIn(3)) {
      insert();
    }
    if (layout.hasPrimaryKey()) {
      upsert();
    }
  }

  /** Makes <code>{u}</code>: the same rows and distribution key, in another number of buckets. */
  RandomQueries finish(boolean ansi) {
    if (!isDamaged) {
      assertThat(sql("CALL winnow.system.verify(table => '%s')", winnow)).isEmpty();
    }
    run(
        "CREATE TABLE %s (%s) USING winnow %s %s",
        copy, columns(), location(copy), layout.propertiesOfCopy());
    run("INSERT INTO %s SELECT * FROM %s", copy, parquet);
    return new RandomQueries(dice, fields, layout, rows, ansi);
  }

  String onWinnow(String query) {
    return query.replace("{t}", winnow).replace("{u}", copy);
  }

  String onParquet(String query) {
    return query.replace("{t}", parquet).replace("{u}", parquet);
  }

  /** What was done to the Winnow tables. */
  String history() {
    return String.join(";\n", history);
  }

  void drop() {
    List.of(winnow, copy, parquet).forEach(table -> sql("DROP TABLE %s PURGE", table));
  }

  private String location(String table) {
    return isRemote ? "LOCATION 'hdfs:/" + table + "'" : "";
  }

  private void insert() {
    int count = dice.oneIn(12) ? 40_000 : dice.of(1, 40, 700, 1_024, 2_500, 2_500);
    addToParquet("SELECT id, %s FROM range(%d, %d)".formatted(values(), rows, rows + count));
    withSettings(
        Map.of("spark.sql.session.timeZone", "Pacific/Chatham"),
        () ->
            run(
                "INSERT INTO %s SELECT %s FROM %s WHERE id >= %d",
                winnow, written(), parquet, rows));
    rows += count;
  }

  private void upsert() {
    String condition = "id %% %d = 0".formatted(dice.of(2, 9, 500));
    rewriteParquet(changedWhere(condition, this::otherValue));
    run("INSERT INTO %s SELECT %s FROM %s WHERE %s", winnow, written(), parquet, condition);
  }

  /** A query for all rows, with new values in those that match. */
  private String changedWhere(String condition, Function<Field, String> newValue) {
    return "SELECT id, %s FROM %s WHERE %s UNION ALL SELECT * FROM %2$s WHERE (%3$s) IS NOT TRUE"
        .formatted(fields.stream().map(newValue).collect(joining(", ")), parquet, condition);
  }

  /** Another value of the field's type, unless it is part of the primary key. */
  private String otherValue(Field field) {
    return layout.hasPrimaryKey() && layout.distributionKey().contains(field)
        ? field.name()
        : field.renamed("other" + names++).generator();
  }

  private void delete() {
    String condition = "id > 0 AND " + new RandomFilters(dice, fields).draw();
    run("DELETE FROM %s WHERE %s", winnow, condition);
    rewriteParquet("SELECT * FROM " + parquet + " WHERE (" + condition + ") IS NOT TRUE");
  }

  private void update(Field field) {
    String condition = new RandomFilters(dice, fields).draw();
    String value = otherValue(field);
    run(
        "UPDATE %s SET %s = %s WHERE %s",
        winnow, field.name(), generation(field, value, "DEFAULT"), condition);
    rewriteParquet(changedWhere(condition, other -> other.equals(field) ? value : other.name()));
  }

  private void merge() {
    int step = dice.of(2, 9, 500);
    rewriteParquet(changedWhere("id % " + step + " = 0", this::otherValue));
    addToParquet("SELECT id, %s FROM range(%d, %d)".formatted(values(), rows, rows + 50));
    run(
        "MERGE INTO %s t USING (SELECT %5$s FROM %s WHERE id %% %d < 2 OR id >= %d) s ON t.id = s.id"
            + " WHEN MATCHED AND s.id %% %3$d = 1 THEN DELETE"
            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        winnow, parquet, step, rows, written());
    rewriteParquet(
        "SELECT * FROM %s WHERE id %% %d <> 1 OR id >= %d".formatted(parquet, step, rows));
    rows += 50;
  }

  private void overwrite() {
    int first = dice.below(rows);
    rewriteParquet("SELECT * FROM %s WHERE id < %d OR id %% 3 = 0".formatted(parquet, first));
    run(
        "INSERT INTO %s REPLACE WHERE id >= %d SELECT * FROM %s WHERE id >= %d",
        winnow, first, parquet, first);
  }

  private void changeLayout() {
    if (layout.hasColumns()) {
      run("ALTER TABLE %s SET TBLPROPERTIES (%s)", winnow, layout.otherOrderAndBuckets());
    }
    if (dice.oneIn(2)) {
      compact();
    }
  }

  private void compact() {
    run("CALL winnow.system.compact(table => '%s')", winnow);
    run("CALL winnow.system.vacuum(table => '%s', older_than => current_timestamp())", winnow);
  }

  private void damageIndexFile() {
    isDamaged = true;
    Path table = isRemote ? REMOTE_ROOT.resolve(winnow) : SharedSpark.location(winnow);
    List<File> files =
        FileUtils.listFiles(table.resolve("_winnow").toFile(), null, true).stream()
            .filter(file -> file.length() > 0)
            .sorted()
            .toList();
    // File names are random, so the draws must not depend on the file.
    int position = dice.below(Integer.MAX_VALUE);
    if (files.isEmpty()) {
      return;
    }
    Path file = files.get(position % files.size()).toPath();
    history.add("-- flip a bit of " + file);
    try {
      byte[] bytes = Files.readAllBytes(file);
      bytes[position % bytes.length] ^= 4;
      Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void changeBitmaps(Field field) {
    if (field.canBeKey() && layout.hasColumns()) {
      run("ALTER TABLE %s SET TBLPROPERTIES ('bitmap_columns' = '%s')", winnow, field.term());
      layout.keys().add(field);
    }
    if (dice.oneIn(2)) {
      run("ALTER TABLE %s MATERIALIZE INDEX", winnow);
    }
  }

  private void widen(Field field) {
    Field wider = field.widened(WIDER.get(field.kind()));
    run("ALTER TABLE %s ALTER COLUMN %s TYPE %s", winnow, field.name(), wider.kind().type);
    replace(field, wider);
  }

  private void dropAndAddAgain(Field field) {
    if (layout.keys().contains(field)) {
      return;
    }
    Field added = newField(field.name());
    run("ALTER TABLE %s DROP COLUMN %s", winnow, field.name());
    run("ALTER TABLE %s ADD COLUMN %s", winnow, added.definition());
    fields.remove(field);
    fields.add(added);
    rewriteParquet("SELECT * EXCEPT (" + field.name() + "), NULL FROM " + parquet);
  }

  private void replace(Field before, Field after) {
    for (List<Field> list : List.of(fields, layout.keys(), layout.distributionKey())) {
      list.replaceAll(field -> field.equals(before) ? after : field);
    }
    generated.replaceAll(column -> column.replacing(before, after));
    rewriteParquet("SELECT * FROM " + parquet);
  }

  private void rewriteParquet(String query) {
    String before = parquet;
    parquet = freshSessionTable();
    sql("CREATE TABLE %s (%s) USING parquet", parquet, columns());
    addToParquet(query);
    sql("DROP TABLE %s", before);
  }

  /** Adds a query's rows, with Spark's own values in the generated columns. */
  private void addToParquet(String query) {
    sql(
        "INSERT INTO %s SELECT id, %s FROM (%s) AS given(id, %s)",
        parquet,
        fields.stream().map(field -> generation(field, field.name(), "%s")).collect(joining(", ")),
        query,
        fields.stream().map(Field::name).collect(joining(", ")));
  }

  /** What a write selects: all columns, or all but the generated ones. */
  private String written() {
    return generated.isEmpty() || dice.oneIn(3)
        ? "*"
        : generated.stream()
            .map(column -> column.field().name())
            .collect(joining(", ", "* EXCEPT (", ")"));
  }

  /**
   * One text for a plain field, and another, with a place for the expression, for a generated one.
   */
  private String generation(Field field, String ifPlain, String ifGenerated) {
    return generated.stream()
        .filter(column -> column.field().equals(field))
        .map(column -> ifGenerated.formatted(column.expression()))
        .findAny()
        .orElse(ifPlain);
  }

  private Field newField(String name) {
    return Field.draw(dice, name, dice.oneIn(4) ? dice.of(Shape.values()) : Shape.PLAIN);
  }

  private String columns() {
    return columns(Field::definition);
  }

  private String columns(Function<Field, String> definition) {
    return fields.stream().map(definition).collect(joining(", ", "id BIGINT, ", ""));
  }

  private String values() {
    return fields.stream().map(Field::generator).collect(joining(", "));
  }

  private void run(String statement, Object... arguments) {
    history.add(statement.formatted(arguments));
    sql(statement, arguments);
  }
}
