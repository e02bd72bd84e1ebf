package dev.winnow.spark.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.plan.ScanStrategy;
import dev.winnow.spark.ddl.Partitioning;
import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.ddl.PropertyText;
import dev.winnow.spark.ddl.TableChanges;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.scan.WinnowScanBuilder;
import dev.winnow.spark.stream.TableStream;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.write.RowDeletion;
import dev.winnow.spark.write.WinnowWriteBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table as Spark sees it. Cheap to make, and equal while the table is unchanged.
 */
public class WinnowTable
    implements SupportsRead, SupportsWrite, SupportsMetadataColumns, PartitionCommands {
  public static final String PROVIDER = "winnow";

  static final Set<TableCapability> CAPABILITIES =
      Set.of(
          TableCapability.BATCH_READ,
          TableCapability.MICRO_BATCH_READ,
          TableCapability.STREAMING_WRITE,
          TableCapability.BATCH_WRITE,
          TableCapability.V1_BATCH_WRITE,
          TableCapability.TRUNCATE,
          TableCapability.AUTOMATIC_SCHEMA_EVOLUTION,
          TableCapability.OVERWRITE_BY_FILTER,
          TableCapability.OVERWRITE_DYNAMIC);

  private static final Cache<TableVersion, Column[]> COLUMNS =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  private final String name;
  private final Place place;
  private final TableVersion version;

  /** The version that a write starts from, which lacks the columns that the write itself adds. */
  private final TableVersion base;

  /** The generated columns to which a write gives no value. */
  private final Set<String> omitted;

  WinnowTable(String name, Place place, TableVersion version) {
    this(name, place, version, version, Set.of());
  }

  private WinnowTable(
      String name, Place place, TableVersion version, TableVersion base, Set<String> omitted) {
    ScanStrategy.install();
    this.omitted = omitted;
    this.base = base;
    this.name = name;
    this.place = place;
    this.version = version;
  }

  /** Whether the name after USING, or in {@code format}, means Winnow. */
  public static boolean isProvider(@Nullable String provider) {
    return PROVIDER.equalsIgnoreCase(provider)
        || "dev.winnow.spark.WinnowDataSource".equals(provider);
  }

  /** The table to commit to. */
  public StoredTable stored() {
    return place.table();
  }

  /** The version that the query was analysed with. */
  @Override
  public TableVersion readVersion() {
    return version;
  }

  /** The table for a write with {@code mergeSchema}, which commits the schema with its rows. */
  public WinnowTable withMergedSchema(StructType incoming) {
    return new WinnowTable(name, place, TableChanges.mergeSchema(version, incoming), base, omitted);
  }

  /**
   * The table for a write that has nulls where it leaves these generated columns to be computed.
   */
  public WinnowTable omitting(Set<String> columns) {
    return new WinnowTable(name, place, version, base, Set.copyOf(columns));
  }

  public Set<String> omitted() {
    return omitted;
  }

  /** The stored version that a write starts from. */
  public TableVersion baseVersion() {
    return base;
  }

  /** The table in a later version, again with any schema that has been merged into it. */
  public WinnowTable movedTo(TableVersion later) {
    WinnowTable moved = new WinnowTable(name, place, later);
    return version.equals(base) ? moved : moved.withMergedSchema(schema());
  }

  /** The table for a write with {@code delete_when}, whose rows have these columns. */
  public WinnowTable taking(StructType feed) {
    return new WinnowTable(name, place, version, base, omitted) {
      @Override
      public Column[] columns() {
        return CatalogV2Util.structTypeToV2Columns(feed);
      }

      @Override
      public StructType schema() {
        return feed;
      }
    };
  }

  /** A view can bring a table that was read with time travel to a statement that changes it. */
  public void requireChangeable() {
    if (version.isPast()) {
      throw new IllegalArgumentException(
          "Cannot change an earlier snapshot of " + name + "; name the table without time travel");
    }
  }

  /** The same table as it is now. */
  public WinnowTable latest() {
    return at(loaded -> stored().current());
  }

  WinnowTable at(UnaryOperator<TableVersion> travel) {
    return new WinnowTable(name, place, travel.apply(version));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String id() {
    return version.metadata().uuid();
  }

  /** Having a version makes Spark load the table again, once for each query that it runs. */
  @Override
  public @Nullable String version() {
    return version.metadata().metadataFileLocation();
  }

  @Override
  public Column[] columns() {
    if (!omitted.isEmpty()) {
      return CatalogV2Util.structTypeToV2Columns(schema());
    }
    return COLUMNS
        .get(version, key -> CatalogV2Util.structTypeToV2Columns(SparkTypes.toSpark(key)))
        .clone();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark still calls it.
  public StructType schema() {
    StructType stored = SparkTypes.toSpark(version);
    return omitted.isEmpty()
        ? stored
        : new StructType(
            Arrays.stream(stored.fields())
                .map(
                    field ->
                        new StructField(
                            field.name(),
                            field.dataType(),
                            field.nullable() || omitted.contains(field.name()),
                            field.metadata()))
                .toArray(StructField[]::new));
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return HiddenColumn.allOf(version.schema());
  }

  @Override
  public Transform[] partitioning() {
    return Partitioning.transforms(version);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = PropertyText.effective(version);
    properties.put(TableCatalog.PROP_PROVIDER, PROVIDER);
    properties.put(TableCatalog.PROP_LOCATION, version.location());
    properties.put(
        place.isManaged() ? TableCatalog.PROP_IS_MANAGED_LOCATION : TableCatalog.PROP_EXTERNAL,
        "true");
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    Property.checkOptionNames(options.asCaseSensitiveMap().keySet());
    return new WinnowScanBuilder(
        name, version, (scan, checkpoint) -> new TableStream(stored(), scan, options, checkpoint));
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    TableDeclaration options =
        new TableDeclaration(info.schema(), List.of(), Map.of())
            .withOptions(info.options().asCaseSensitiveMap());
    String conflict = options.layoutConflict(version);
    if (conflict != null) {
      throw new IllegalArgumentException(
          "Cannot write to "
              + name
              + ": "
              + conflict
              + ". Leave the option out, or replace the table");
    }
    return new WinnowWriteBuilder(stored(), options.overrideSettings(version), info)
        .evolvedFrom(base)
        .omitting(omitted);
  }

  @Override
  public boolean canDeleteWhere(Predicate[] predicates) {
    return RowDeletion.canDelete(predicates);
  }

  @Override
  public void deleteWhere(Predicate[] predicates) {
    requireChangeable();
    RowDeletion.delete(name, stored(), predicates);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof WinnowTable table
        && name.equals(table.name)
        && version.metadata().equals(table.version.metadata())
        && Objects.equals(version.snapshot(), table.version.snapshot());
  }

  @Override
  public final int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
