package dev.winnow.spark.catalog;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.jspecify.annotations.Nullable;

/**
 * Names of Winnow tables in Spark's own catalog. Each is an external table to that catalog, which
 * would otherwise refuse a folder that already holds the rows of CREATE TABLE ... AS SELECT.
 */
public final class Metastore implements Registry {
  private static final String IS_MANAGED = "winnow.managed";

  private final TableCatalog catalog;

  public Metastore(TableCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public @Nullable Place find(Identifier name) {
    try {
      return name.namespace().length == 1 ? place(catalog.loadTable(name)) : null;
    } catch (NoSuchTableException e) {
      return null;
    }
  }

  /** The place of a table of Spark's catalog, or null if it has another format. */
  public static @Nullable Place place(Table entry) {
    Map<String, String> properties = entry.properties();
    String location = properties.get(TableCatalog.PROP_LOCATION);
    return location != null && WinnowTable.isProvider(properties.get(TableCatalog.PROP_PROVIDER))
        ? new Place(Place.external(location).table(), properties.containsKey(IS_MANAGED))
        : null;
  }

  @Override
  public Place managedPlace(Identifier name) throws NoSuchNamespaceException {
    if (!name.name().matches("\\w+")) {
      throw new IllegalArgumentException(
          "\""
              + name.name()
              + "\" cannot name a table in Spark's catalog; use letters, digits and _");
    }
    if (catalog.tableExists(name)) {
      throw new IllegalArgumentException(
          name + " exists and is not a Winnow table; drop it first, or choose another name");
    }
    String database =
        ((SupportsNamespaces) catalog)
            .loadNamespaceMetadata(name.namespace())
            .get(SupportsNamespaces.PROP_LOCATION);
    return new Place(
        Place.external(database + "/" + name.name().toLowerCase(Locale.ROOT)).table(), true);
  }

  @Override
  public void register(Identifier name, Place place) throws TableAlreadyExistsException {
    Map<String, String> properties = new HashMap<>();
    properties.put(TableCatalog.PROP_PROVIDER, WinnowTable.PROVIDER);
    properties.put(TableCatalog.PROP_LOCATION, place.table().location());
    if (place.isManaged()) {
      properties.put(IS_MANAGED, "true");
    }
    try {
      catalog.createTable(
          name,
          new TableInfo.Builder().withColumns(new Column[0]).withProperties(properties).build());
    } catch (NoSuchNamespaceException e) {
      throw new IllegalStateException("The namespace of " + name + " was dropped meanwhile", e);
    }
  }

  @Override
  public void unregister(Identifier name) {
    catalog.dropTable(name);
  }
}
