package dev.winnow.spark.upkeep;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;

import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** Makes tables and calls the procedures, for this package's tests. */
final class Upkept {
  private Upkept() {}

  static String create(String definition) {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s %s", table, definition);
    return table;
  }

  static List<Row> call(String procedure, String table, String... arguments) {
    return sql(
        "CALL winnow.system.%s(table => '%s'%s)",
        procedure,
        table,
        Arrays.stream(arguments).map(each -> ", " + each).collect(Collectors.joining()));
  }

  static List<Row> vacuumAll(String table) {
    return call("vacuum", table, "older_than => TIMESTAMP '2200-01-01 00:00:00'");
  }

  static long count(String from) {
    return (long) scalar("SELECT count(*) FROM " + from);
  }

  /** The files in one of a table's folders. */
  static List<Path> files(String table, String folder) {
    try (Stream<Path> paths = Files.walk(SharedSpark.location(table).resolve(folder))) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
