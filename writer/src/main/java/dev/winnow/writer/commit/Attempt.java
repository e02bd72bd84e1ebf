package dev.winnow.writer.commit;

import dev.winnow.format.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/**
 * Lets Iceberg build the next metadata on exactly one version, in memory. Its own retries would
 * move to a newer version without planning the removal of rows again.
 */
final class Attempt implements TableOperations {
  private final TableVersion base;
  private final List<String> written = new CopyOnWriteArrayList<>();
  private TableMetadata metadata;

  Attempt(TableVersion base, TableMetadata metadata) {
    this.base = base;
    this.metadata = metadata;
  }

  Table table() {
    return new BaseTable(this, base.location());
  }

  OutputFile newDeleteFile() {
    return io().newOutputFile(record("/data/" + UUID.randomUUID() + "-deletes.puffin"));
  }

  /** Deletes the manifests and deletion vectors of an attempt that certainly was not committed. */
  void discard() {
    written.forEach(base.storage()::delete);
  }

  private String record(String path) {
    String location = base.location() + path;
    written.add(location);
    return location;
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata updated) {
    metadata = updated;
  }

  @Override
  public FileIO io() {
    return base.io();
  }

  @Override
  public String metadataFileLocation(String name) {
    return record("/metadata/" + name);
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(base.location(), Map.of());
  }
}
