package dev.winnow.spark.metadata;

import dev.winnow.format.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table whose rows the driver computes from one version of another table. */
public record MetadataTable(String name, TableVersion source, Kind kind) implements SupportsRead {
  /** What one kind of metadata table shows. */
  public interface Kind {
    StructType schema(TableVersion table);

    List<InternalRow> rows(TableVersion table);
  }

  public MetadataTable at(UnaryOperator<TableVersion> travel) {
    return new MetadataTable(name, travel.apply(source), kind);
  }

  @Override
  public @Nullable String version() {
    return source.metadata().metadataFileLocation();
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(kind.schema(source));
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> new Rows(kind.schema(source), kind.rows(source));
  }
}
