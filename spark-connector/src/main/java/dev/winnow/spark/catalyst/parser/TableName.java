package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.WinnowCatalog;
import dev.winnow.spark.WinnowSessionCatalog;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.ddl.SqlText;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** A table's name in a statement, completed by the session's current catalog and namespace. */
public record TableName(CatalogPlugin catalog, Identifier identifier) {
  public static TableName of(List<String> parts) {
    CatalogManager catalogs = SparkSession.active().sessionState().catalogManager();
    boolean namesCatalog = parts.size() > 1 && catalogs.isCatalogRegistered(parts.get(0));
    String[] namespace =
        parts.size() == 1
            ? catalogs.currentNamespace()
            : parts.subList(namesCatalog ? 1 : 0, parts.size() - 1).toArray(String[]::new);
    return new TableName(
        namesCatalog ? catalogs.catalog(parts.get(0)) : catalogs.currentCatalog(),
        Identifier.of(namespace, parts.get(parts.size() - 1)));
  }

  /** The table of this name, of whatever format; null if there is none. */
  public @Nullable Table find() {
    try {
      return catalog instanceof TableCatalog tables ? tables.loadTable(identifier) : null;
    } catch (NoSuchTableException e) {
      return null;
    }
  }

  /** Likewise, but without asking a catalog that holds no Winnow tables. */
  public @Nullable Table findOurs() {
    boolean isOurs =
        catalog instanceof WinnowCatalog
            || (catalog instanceof WinnowSessionCatalog sessionCatalog
                && sessionCatalog.hasWinnowTable(identifier));
    try {
      return isOurs ? ((TableCatalog) catalog).loadTable(identifier, Set.of()) : null;
    } catch (NoSuchTableException e) {
      return null;
    }
  }

  /** Whether creating this table, with what follows USING, makes a Winnow table. */
  boolean becomesWinnow(@Nullable String provider) {
    return catalog instanceof WinnowCatalog
        || (catalog instanceof WinnowSessionCatalog
            && WinnowTable.isProvider(
                provider != null ? provider : SQLConf.get().defaultDataSourceName()));
  }

  @Override
  public String toString() {
    return SqlText.tableName(catalog.name(), identifier);
  }
}
