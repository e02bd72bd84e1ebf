package dev.winnow.spark.procedure;

import dev.winnow.spark.catalog.CatalogTables;
import dev.winnow.spark.catalog.WinnowTable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Every procedure, by name. Each is made for the catalog that it is called on. */
public final class Procedures {
  private static final String[] NAMESPACE = {"system"};

  private static final Map<String, Function<TableCatalog, UnboundProcedure>> ALL = new TreeMap<>();

  static {
    ALL.put("compact", Compact::new);
    ALL.put("profile", Profile::new);
    ALL.put("recommend_ddl", RecommendDdl::new);
    ALL.put("rollback", Rollback::new);
    ALL.put("vacuum", VacuumProcedure::new);
    ALL.put("verify", Verify::new);
  }

  private Procedures() {}

  public static UnboundProcedure load(TableCatalog catalog, Identifier name) {
    Function<TableCatalog, UnboundProcedure> procedure =
        ALL.get(name.name().toLowerCase(Locale.ROOT));
    if (procedure == null || !isSystem(name.namespace())) {
      throw new IllegalArgumentException(
          "There is no procedure %s; %s.system has %s"
              .formatted(name, catalog.name(), String.join(", ", ALL.keySet())));
    }
    return procedure.apply(catalog);
  }

  public static Identifier[] list(String[] namespace) {
    return ALL.keySet().stream()
        .filter(name -> namespace.length == 0 || isSystem(namespace))
        .map(name -> Identifier.of(NAMESPACE, name))
        .toArray(Identifier[]::new);
  }

  /** The table that a {@code table} argument names: with or without its catalog, or by its path. */
  static WinnowTable table(TableCatalog catalog, @Nullable UTF8String argument) {
    String text = argument == null ? "" : argument.toString().strip();
    if (text.isEmpty()) {
      throw new IllegalArgumentException(
          "table: give a table's name, such as 'db.events', or its path");
    }
    Identifier path = Identifier.of(new String[0], text);
    String[] parts =
        CatalogTables.isPath(path) ? new String[] {text} : Expressions.column(text).fieldNames();
    var catalogs = SparkSession.active().sessionState().catalogManager();
    String[] namespace = Arrays.copyOf(parts, parts.length - 1);
    Identifier name = Identifier.of(namespace, parts[parts.length - 1]);
    CatalogPlugin owner = catalog;
    if (namespace.length == 0 && !CatalogTables.isPath(name)) {
      name =
          Identifier.of(
              catalogs.currentCatalog().name().equals(catalog.name())
                  ? catalogs.currentNamespace()
                  : catalog.defaultNamespace(),
              name.name());
    } else if (namespace.length > 0
        && catalogs.isCatalogRegistered(namespace[0])
        && !(namespace.length == 1 && catalog.tableExists(name))) {
      owner = catalogs.catalog(namespace[0]);
      name = Identifier.of(Arrays.copyOfRange(namespace, 1, namespace.length), name.name());
    }
    try {
      if (owner instanceof TableCatalog tables
          && tables.loadTable(name) instanceof WinnowTable table) {
        return table;
      }
    } catch (NoSuchTableException e) {
      throw new IllegalArgumentException(
          "table: the catalog " + owner.name() + " has no table " + name, e);
    }
    throw new IllegalArgumentException("table: " + text + " is not a Winnow table");
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase(NAMESPACE[0]);
  }
}
