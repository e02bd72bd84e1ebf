package dev.winnow.spark.catalog;

import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Short ways to look at tables in tests. */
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
}
