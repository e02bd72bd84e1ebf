package dev.winnow.spark.catalog;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.table.QueryVersions;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.ddl.TableChanges;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.metadata.MetadataTable;
import dev.winnow.spark.metadata.MetadataTables;
import dev.winnow.spark.types.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What both catalogs do with Winnow tables, whichever registry holds their names. */
public final class CatalogTables {
  /** An absolute path, a URI, or a relative path with a slash, which no table's name can hold. */
  private static final Pattern PATH = Pattern.compile("[^/`]*/.*", Pattern.DOTALL);

  private final String catalog;
  private final Registry registry;

  public CatalogTables(String catalog, Registry registry) {
    this.catalog = catalog;
    this.registry = registry;
  }

  /** Whether a name is a path in backquotes, as in {@code winnow.`/data/events`}. */
  public static boolean isPath(Identifier name) {
    String[] namespace = name.namespace();
    return PATH.matcher(name.name()).matches()
        && (namespace.length == 0
            || (namespace.length == 1 && namespace[0].equalsIgnoreCase(WinnowTable.PROVIDER)));
  }

  public static UnsupportedOperationException cannotRename(Identifier from, Identifier to) {
    return new UnsupportedOperationException(
        "Cannot rename %s: its metadata holds absolute paths. Copy it with CREATE OR REPLACE TABLE %s AS SELECT * FROM %s, then drop it"
            .formatted(from, to, from));
  }

  public boolean exists(Identifier name) {
    return place(name) != null;
  }

  /** A table or one of its metadata tables; null if the name is neither. */
  public @Nullable Table find(Identifier name) {
    // Every query comes this way, and pays for one freshness check.
    Place guess = isPath(name) ? Place.external(name.name()) : registry.guess(name);
    TableVersion version = guess == null ? null : QueryVersions.load(guess.table());
    if (guess != null && version != null) {
      return new WinnowTable(SqlText.tableName(catalog, name), guess, version);
    }
    Place place = guess == null ? null : place(name);
    if (place != null) {
      return table(name, place);
    }
    String[] namespace = name.namespace();
    if (namespace.length == 0 || !MetadataTables.has(name.name())) {
      return null;
    }
    Identifier owner =
        Identifier.of(
            Arrays.copyOf(namespace, namespace.length - 1), namespace[namespace.length - 1]);
    Place ownerPlace = place(owner);
    var catalogs = SparkSession.active().sessionState().catalogManager();
    if (ownerPlace == null
        && namespace.length == 1
        && catalogs.currentCatalog().name().equals(catalog)) {
      // Spark takes the "t" of t.files for a namespace, and so adds no current one.
      owner = Identifier.of(catalogs.currentNamespace(), owner.name());
      ownerPlace = place(owner);
    }
    return ownerPlace == null
        ? null
        : MetadataTables.of(
            SqlText.tableName(catalog, owner), ownerPlace.table().current(), name.name());
  }

  /**
   * As {@link #find(Identifier)}, but never lets Spark go on to try a path as one of plain files.
   */
  public @Nullable Table findToQuery(Identifier name) {
    Table table = find(name);
    if (table == null && isPath(name)) {
      throw PathErrors.noTableToQuery(SessionStorage.qualify(name.name()));
    }
    return table;
  }

  public WinnowTable load(Identifier name) throws NoSuchTableException {
    Place place = place(name);
    if (place == null) {
      throw new NoSuchTableException(name);
    }
    return table(name, place);
  }

  /** A table or metadata table at an earlier snapshot; null if the name is neither. */
  public @Nullable Table find(Identifier name, UnaryOperator<TableVersion> travel) {
    Table table = findToQuery(name);
    if (table instanceof MetadataTable metadata) {
      return metadata.at(travel);
    }
    return table == null ? null : ((WinnowTable) table).at(travel);
  }

  /** Creates an empty table, or gives a name to the table that is at the LOCATION already. */
  public void create(Identifier name, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    Place place = newPlace(name, info);
    TableVersion present = place.table().find();
    if (present == null) {
      stage(name, place, info, null).commitStagedChanges();
      return;
    }
    StructType columns = SparkTypes.toSpark(present);
    String conflict =
        info.columns().length > 0
                && !DataType.equalsIgnoreCaseAndNullability(info.schema(), columns)
            ? "its columns are " + columns.toDDL()
            : TableDeclaration.of(info).layoutConflict(present);
    if (conflict != null || place.isManaged()) {
      throw new IllegalArgumentException(
          "There is a table at %s already%s; to use it, give only USING winnow and that LOCATION"
              .formatted(present.location(), conflict == null ? "" : ", and " + conflict));
    }
    registry.register(name, place);
  }

  public StagedTable stageCreate(Identifier name, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    Place place = newPlace(name, info);
    if (place.table().exists()) {
      throw new IllegalArgumentException(
          "There is a table at "
              + place.table().location()
              + " already; choose another LOCATION, or use CREATE OR REPLACE TABLE");
    }
    return stage(name, place, info, null);
  }

  /** Replaces the table, or creates it if there is none. */
  public StagedTable stageCreateOrReplace(Identifier name, TableInfo info)
      throws NoSuchNamespaceException {
    Place present = place(name);
    Place place = present != null ? present : placeFor(name, info);
    String location = info.properties().get(TableCatalog.PROP_LOCATION);
    if (location != null && !SessionStorage.qualify(location).equals(place.table().location())) {
      throw new IllegalArgumentException(
          "REPLACE TABLE cannot move "
              + name
              + " from "
              + place.table().location()
              + "; leave out LOCATION, or drop the table first");
    }
    return stage(name, place, info, place.table().find());
  }

  public WinnowTable alter(Identifier name, TableChange... changes) throws NoSuchTableException {
    TableChanges.alter(load(name).stored(), List.of(changes));
    return load(name);
  }

  public boolean drop(Identifier name, boolean purge) {
    Place place = place(name);
    if (place == null) {
      return false;
    }
    if (isPath(name) && !purge) {
      throw new IllegalArgumentException(
          name.name() + " is a path, so there is no name to drop; add PURGE to delete its files");
    }
    if ((purge || place.isManaged()) && place.table().exists()) {
      place.folder().delete();
    }
    if (!isPath(name)) {
      registry.unregister(name);
    }
    return true;
  }

  private StagedTable stage(
      Identifier name, Place place, TableInfo info, @Nullable TableVersion replaced) {
    String provider =
        info.properties().getOrDefault(TableCatalog.PROP_PROVIDER, WinnowTable.PROVIDER);
    // A DataFrame writer passes Spark's default format when the user has named none.
    if (!WinnowTable.isProvider(provider)
        && !provider.equalsIgnoreCase(SQLConf.get().defaultDataSourceName())) {
      throw new IllegalArgumentException(
          "The catalog "
              + catalog
              + " holds only Winnow tables; write USING winnow instead of USING "
              + provider);
    }
    boolean isNamed = isPath(name) || exists(name);
    return new StagedWinnowTable(
        SqlText.tableName(catalog, name),
        place,
        TableDeclaration.of(info),
        replaced,
        () -> {
          if (!isNamed) {
            register(name, place);
          }
        });
  }

  private void register(Identifier name, Place place) {
    try {
      registry.register(name, place);
    } catch (TableAlreadyExistsException e) {
      throw new IllegalStateException(
          "Another writer took the name "
              + name
              + " meanwhile; the new table is at "
              + place.table().location(),
          e);
    }
  }

  private Place newPlace(Identifier name, TableInfo info)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (exists(name)) {
      throw new TableAlreadyExistsException(name);
    }
    return placeFor(name, info);
  }

  private Place placeFor(Identifier name, TableInfo info) throws NoSuchNamespaceException {
    if (isPath(name)) {
      return Place.external(name.name());
    }
    Place managed = registry.managedPlace(name);
    String location = info.properties().get(TableCatalog.PROP_LOCATION);
    Place place = location == null ? managed : Place.external(location);
    if (location != null
        && registry instanceof Warehouse
        && place.table().location().equals(managed.table().location())) {
      throw new IllegalArgumentException(
          "LOCATION "
              + location
              + " is the table's own folder in the warehouse, which DROP TABLE deletes; leave LOCATION out");
    }
    return place;
  }

  private @Nullable Place place(Identifier name) {
    if (!isPath(name)) {
      return registry.find(name);
    }
    Place place = Place.external(name.name());
    return place.table().exists() ? place : null;
  }

  public WinnowTable table(Identifier name, Place place) {
    return new WinnowTable(SqlText.tableName(catalog, name), place, place.table().current());
  }
}
