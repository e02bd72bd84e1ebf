package dev.winnow.spark;

import dev.winnow.spark.catalog.CatalogTables;
import dev.winnow.spark.catalog.TimeTravel;
import dev.winnow.spark.catalog.Warehouse;
import dev.winnow.spark.procedure.Procedures;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** A catalog of Winnow tables in one warehouse folder, with their procedures. */
public final class WinnowCatalog
    implements StagingTableCatalog, SupportsNamespaces, ProcedureCatalog, FunctionCatalog {
  private String name;
  private Warehouse warehouse;
  private CatalogTables tables;

  /** Spark calls {@link #initialize} next. */
  @SuppressWarnings("NullAway.Init")
  public WinnowCatalog() {}

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap options) {
    String path = options.get("warehouse");
    if (path == null || path.isBlank()) {
      throw new IllegalArgumentException(
          "Set spark.sql.catalog."
              + catalogName
              + ".warehouse to the folder that holds the catalog's tables");
    }
    name = catalogName;
    warehouse = new Warehouse(path);
    tables = new CatalogTables(name, warehouse);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Set<TableCatalogCapability> capabilities() {
    return Set.of(
        TableCatalogCapability.SUPPORT_COLUMN_DEFAULT_VALUE,
        TableCatalogCapability.SUPPORTS_CREATE_TABLE_WITH_GENERATED_COLUMNS);
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return warehouse.tables(namespace).stream()
        .sorted(Comparator.comparing(Identifier::name))
        .toArray(Identifier[]::new);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return tables.exists(table);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return found(table, tables.findToQuery(table));
  }

  @Override
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return found(table, tables.find(table));
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return found(table, tables.find(table, TimeTravel.toVersion(version)));
  }

  @Override
  public Table loadTable(Identifier table, long timestamp) throws NoSuchTableException {
    return found(table, tables.find(table, TimeTravel.toTime(timestamp)));
  }

  private static Table found(Identifier name, @Nullable Table table) throws NoSuchTableException {
    if (table == null) {
      throw new NoSuchTableException(name);
    }
    return table;
  }

  @Override
  public @Nullable Table createTable(Identifier table, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    tables.create(table, info);
    return tables.find(table);
  }

  @Override
  public StagedTable stageCreate(Identifier table, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return tables.stageCreate(table, info);
  }

  @Override
  public StagedTable stageReplace(Identifier table, TableInfo info)
      throws NoSuchNamespaceException, NoSuchTableException {
    tables.load(table);
    return tables.stageCreateOrReplace(table, info);
  }

  @Override
  public StagedTable stageCreateOrReplace(Identifier table, TableInfo info)
      throws NoSuchNamespaceException {
    return tables.stageCreateOrReplace(table, info);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    return tables.alter(table, changes);
  }

  @Override
  public boolean dropTable(Identifier table) {
    return tables.drop(table, false);
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return tables.drop(table, true);
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw CatalogTables.cannotRename(from, to);
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    return warehouse.namespaces(parent).toArray(String[][]::new);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    Map<String, String> properties = warehouse.properties(namespace);
    properties.put(SupportsNamespaces.PROP_LOCATION, warehouse.folder(namespace));
    return properties;
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (warehouse.hasNamespace(namespace)) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    warehouse.createNamespace(namespace, properties);
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    warehouse.setProperties(
        namespace,
        CatalogV2Util.applyNamespaceChanges(
            warehouse.properties(namespace),
            CollectionConverters.asScala(List.of(changes)).toSeq()));
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    if (namespace.length == 0) {
      throw new IllegalArgumentException(
          "The warehouse itself cannot be dropped; name one of its namespaces");
    }
    List<Identifier> members = warehouse.tables(namespace);
    List<String[]> children = warehouse.namespaces(namespace);
    if (!cascade && !(members.isEmpty() && children.isEmpty())) {
      throw new NonEmptyNamespaceException(namespace);
    }
    members.forEach(this::dropTable);
    for (String[] child : children) {
      dropNamespace(child, true);
    }
    warehouse.removeNamespace(namespace);
    return true;
  }

  @Override
  public UnboundProcedure loadProcedure(Identifier procedure) {
    return Procedures.load(this, procedure);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Procedures.list(namespace);
  }

  /** Winnow's functions belong to the session, so that they need no catalog's name before them. */
  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    throw new NoSuchFunctionException(function);
  }
}
