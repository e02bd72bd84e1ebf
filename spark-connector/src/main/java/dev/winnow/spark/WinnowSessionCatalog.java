package dev.winnow.spark;

import dev.winnow.spark.catalog.CatalogTables;
import dev.winnow.spark.catalog.Metastore;
import dev.winnow.spark.catalog.Place;
import dev.winnow.spark.catalog.TimeTravel;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.ddl.GeneratedColumns;
import dev.winnow.spark.metadata.MetadataTables;
import dev.winnow.spark.procedure.Procedures;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Spark's default catalog with Winnow tables in it. Other formats are left to Spark. */
public final class WinnowSessionCatalog extends DelegatingCatalogExtension
    implements StagingTableCatalog, ProcedureCatalog {
  private CatalogTables tables() {
    return new CatalogTables(name(), new Metastore((TableCatalog) delegate));
  }

  public boolean hasWinnowTable(Identifier table) {
    return tables().exists(table);
  }

  @Override
  public Set<TableCatalogCapability> capabilities() {
    Set<TableCatalogCapability> capabilities = new HashSet<>(super.capabilities());
    capabilities.add(TableCatalogCapability.SUPPORTS_CREATE_TABLE_WITH_GENERATED_COLUMNS);
    return capabilities;
  }

  @Override
  public boolean tableExists(Identifier table) {
    return CatalogTables.isPath(table) ? tables().exists(table) : super.tableExists(table);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    if (table.namespace().length == 1
        && !CatalogTables.isPath(table)
        && !MetadataTables.has(table.name())) {
      // One call to the metastore, whatever the table's format.
      Table entry = super.loadTable(table);
      Place place = Metastore.place(entry);
      return place == null ? entry : tables().table(table, place);
    }
    Table ours = tables().findToQuery(table);
    if (ours == null && table.namespace().length != 1) {
      throw new NoSuchTableException(table);
    }
    return ours != null ? ours : super.loadTable(table);
  }

  @Override
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return CatalogTables.isPath(table) ? tables().load(table) : loadTable(table);
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    Table ours = tables().find(table, TimeTravel.toVersion(version));
    return ours != null ? ours : super.loadTable(table, version);
  }

  @Override
  public Table loadTable(Identifier table, long timestamp) throws NoSuchTableException {
    Table ours = tables().find(table, TimeTravel.toTime(timestamp));
    return ours != null ? ours : super.loadTable(table, timestamp);
  }

  @Override
  public @Nullable Table createTable(Identifier table, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (!isWinnow(info)) {
      requireNoGeneratedColumns(info);
      return ((TableCatalog) delegate).createTable(table, info);
    }
    tables().create(table, info);
    return tables().find(table);
  }

  /** For another format, null makes Spark write to the table and drop it after a failure. */
  @Override
  public @Nullable StagedTable stageCreate(Identifier table, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (isWinnow(info)) {
      return tables().stageCreate(table, info);
    }
    createTable(table, info);
    return null;
  }

  @Override
  public @Nullable StagedTable stageReplace(Identifier table, TableInfo info)
      throws NoSuchNamespaceException, NoSuchTableException {
    if (!tableExists(table)) {
      throw new NoSuchTableException(table);
    }
    return stageCreateOrReplace(table, info);
  }

  @Override
  public @Nullable StagedTable stageCreateOrReplace(Identifier table, TableInfo info)
      throws NoSuchNamespaceException {
    if (isWinnow(info)
        || (!info.properties().containsKey(PROP_PROVIDER) && tables().exists(table))) {
      return tables().stageCreateOrReplace(table, info);
    }
    requireNoGeneratedColumns(info);
    dropTable(table);
    try {
      return stageCreate(table, info);
    } catch (TableAlreadyExistsException e) {
      throw new IllegalStateException("Another writer created " + table + " meanwhile", e);
    }
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    return tables().exists(table)
        ? tables().alter(table, changes)
        : super.alterTable(table, changes);
  }

  @Override
  public boolean dropTable(Identifier table) {
    return tables().drop(table, false) || super.dropTable(table);
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return tables().drop(table, true) || super.purgeTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    Place place = new Metastore((TableCatalog) delegate).find(from);
    if (place != null && place.isManaged()) {
      throw CatalogTables.cannotRename(from, to);
    }
    super.renameTable(from, to);
  }

  @Override
  public UnboundProcedure loadProcedure(Identifier procedure) {
    return Procedures.load(this, procedure);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Procedures.list(namespace);
  }

  /** Spark's own catalog would take such columns for plain ones without a word. */
  private void requireNoGeneratedColumns(TableInfo info) {
    if (!super.capabilities()
            .contains(TableCatalogCapability.SUPPORTS_CREATE_TABLE_WITH_GENERATED_COLUMNS)
        && !GeneratedColumns.expressions(info).isEmpty()) {
      throw new IllegalArgumentException(
          "In this catalog only Winnow tables have generated columns; write USING winnow");
    }
  }

  private static boolean isWinnow(TableInfo info) {
    return WinnowTable.isProvider(
        info.properties().getOrDefault(PROP_PROVIDER, SQLConf.get().defaultDataSourceName()));
  }
}
