package dev.winnow.format.table;

import java.util.Map;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Iceberg's view of a table for the length of one change. It never moves on to another table. */
final class Operations implements TableOperations {
  private final StoredTable table;
  private volatile TableVersion version;
  private volatile boolean isStale;

  Operations(StoredTable table) {
    this.table = table;
    this.version = table.current();
  }

  @Override
  public TableMetadata current() {
    return isStale ? refresh() : version.metadata();
  }

  @Override
  public TableMetadata refresh() {
    TableVersion newest = table.current();
    if (!newest.metadata().uuid().equals(version.metadata().uuid())) {
      throw new MissingTableException(
          "The table at "
              + table.location()
              + " was dropped and made again meanwhile; run the statement again");
    }
    version = newest;
    isStale = false;
    return newest.metadata();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    table.commit(base, updated);
    isStale = true;
  }

  @Override
  public FileIO io() {
    return version.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return table.location() + "/metadata/" + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(table.location(), Map.of());
  }
}
