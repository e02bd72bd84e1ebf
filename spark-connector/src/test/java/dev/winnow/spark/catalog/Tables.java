package dev.winnow.spark.catalog;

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
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Short ways to make and look at tables in tests. */
public final class Tables {
  private Tables() {}

  /** A statement's rows as sorted text, such as {@code [1,a] [2,b]}. */
  public static String rows(String query, Object... arguments) {
    return text(SharedSpark.sql(query, arguments));
  }

  public static String text(List<Row> rows) {
    return rows.stream().map(Row::toString).sorted().collect(Collectors.joining(" "));
  }

  public static boolean exists(String table) {
    return SharedSpark.spark().catalog().tableExists(table);
  }

  public static WinnowTable load(String table) {
    String[] parts = table.split("\\.", -1);
    try {
      TableCatalog catalog =
          (TableCatalog) SharedSpark.spark().sessionState().catalogManager().catalog(parts[0]);
      return (WinnowTable) catalog.loadTable(Identifier.of(new String[] {parts[1]}, parts[2]));
    } catch (NoSuchTableException e) {
      throw new AssertionError(e);
    }
  }

  /** A new table, from what follows its name in CREATE TABLE. */
  public static String create(String definition) {
    String table = SharedSpark.freshTable();
    SharedSpark.sql("CREATE TABLE %s %s", table, definition);
    return table;
  }

  /** Calls a procedure on a table. */
  public static List<Row> call(String procedure, String table, String... arguments) {
    return SharedSpark.sql(
        "CALL winnow.system.%s(table => '%s'%s)",
        procedure,
        table,
        Arrays.stream(arguments).map(each -> ", " + each).collect(Collectors.joining()));
  }

  public static List<Row> vacuumAll(String table) {
    return call("vacuum", table, "older_than => TIMESTAMP '2200-01-01 00:00:00'");
  }

  public static long count(String from) {
    return (long) SharedSpark.scalar("SELECT count(*) FROM " + from);
  }

  /** The rows that the last commit inserted, replaced and deleted. */
  public static String counts(String table) {
    return rows(
        "SELECT rows_inserted, rows_replaced, rows_deleted FROM %s.snapshots WHERE is_current",
        table);
  }

  /** The files in one of a table's folders, at any depth. */
  public static List<Path> files(String table, String folder) {
    return files(table, folder, "");
  }

  /** Those of them whose names end in a suffix. */
  public static List<Path> files(String table, String folder, String suffix) {
    try (Stream<Path> paths = Files.walk(SharedSpark.location(table).resolve(folder))) {
      return paths
          .filter(Files::isRegularFile)
          .filter(file -> file.toString().endsWith(suffix))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
