package dev.winnow.spark.catalog;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.table.QueryVersions;
import dev.winnow.spark.types.SparkTypes;
import java.util.Arrays;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * A table that {@code format("winnow")} found by its path. It claims only to be readable, because
 * Spark then passes every save mode, and {@code partitionBy}, to the data source.
 */
public final class PathTable extends WinnowTable {
  private final boolean followsCommits;

  /**
   * A table as it was loaded.
   *
   * @param followsCommits false after time travel
   */
  public PathTable(StoredTable table, TableVersion version, boolean followsCommits) {
    super(table.location(), new Place(table, false), version);
    this.followsCommits = followsCommits;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
  }

  @Override
  @SuppressWarnings("deprecation")
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    TableVersion version = followsCommits ? QueryVersions.of(stored()) : readVersion();
    if (!version.equals(readVersion()) && !hasColumnsOf(SparkTypes.toSpark(version), schema())) {
      throw new IllegalStateException(
          "The columns of " + name() + " have changed since it was loaded; load it again");
    }
    return at(loaded -> version).newScanBuilder(options);
  }

  static boolean hasColumnsOf(StructType present, StructType loaded) {
    return Arrays.stream(loaded.fields())
        .allMatch(
            column -> {
              Option<Object> at = present.getFieldIndex(column.name());
              StructField field = at.isEmpty() ? null : present.apply((int) at.get());
              return field != null
                  && field.dataType().equals(column.dataType())
                  && (column.nullable() || !field.nullable());
            });
  }
}
