package dev.winnow.spark.catalog;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.table.FrameWriter;
import dev.winnow.spark.catalyst.table.ReadOptions;
import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.ddl.TableDeclaration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.JsonUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.LogicalExpressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Reads and writes that name a table by the option {@code path}. */
public final class PathTables {
  private PathTables() {}

  public static WinnowTable load(CaseInsensitiveStringMap options) {
    Property.checkOptionNames(options.asCaseSensitiveMap().keySet());
    StoredTable table = table(options);
    UnaryOperator<TableVersion> travel = ReadOptions.timeTravel(options);
    if (options.containsKey(TableCatalog.PROP_PROVIDER)) {
      return namedByBuiltInCatalog(table);
    }
    TableVersion version = table.find();
    if (version == null) {
      throw PathErrors.noTableToLoad(table.location());
    }
    return new PathTable(table, travel == null ? version : travel.apply(version), travel == null);
  }

  /** The table for a write of rows with this schema, or for a read that names its own schema. */
  public static Table withSchema(StructType schema, CaseInsensitiveStringMap options) {
    return options.containsKey(TableCatalog.PROP_PROVIDER)
        ? namedByBuiltInCatalog(table(options))
        : new Unopened(schema, options);
  }

  private static WinnowTable namedByBuiltInCatalog(StoredTable table) {
    TableVersion version = table.find();
    if (version == null) {
      throw noSessionCatalog();
    }
    return new WinnowTable(table.location(), new Place(table, false), version);
  }

  private static IllegalArgumentException noSessionCatalog() {
    return new IllegalArgumentException(
        "Spark's own catalog cannot create a Winnow table; set spark.sql.catalog.spark_catalog=dev.winnow.spark.WinnowSessionCatalog, or use a WinnowCatalog");
  }

  public static void save(Dataset<Row> rows, SaveMode mode, CaseInsensitiveStringMap options) {
    Place place = new Place(table(options), false);
    String name = place.table().location();
    TableDeclaration declared =
        new TableDeclaration(FrameWriter.columnsFor(rows), transforms(options), Map.of());
    TableVersion present = place.table().find();
    boolean overwrite = mode == SaveMode.Overwrite;
    if (present == null) {
      try {
        FrameWriter.create(
            rows, new StagedWinnowTable(name, place, declared, null, () -> {}), options, overwrite);
        return;
      } catch (CommitFailedException e) {
        // A racing job has made the table, so the mode decides as it would have a moment later.
        present = place.table().current();
      }
    }
    if (mode == SaveMode.ErrorIfExists) {
      throw PathErrors.tableExists(name);
    }
    if (overwrite && SaveOptions.overwritesSchema(present, options)) {
      FrameWriter.create(
          rows, new StagedWinnowTable(name, place, declared, present, () -> {}), options, true);
    } else if (mode != SaveMode.Ignore) {
      FrameWriter.write(
          rows,
          new WinnowTable(name, place, present),
          declared.withOptions(options.asCaseSensitiveMap()),
          options,
          overwrite);
    }
  }

  /** The table at the option {@code path}, which need not exist. */
  public static StoredTable table(CaseInsensitiveStringMap options) {
    String path = options.get("path");
    if (path == null && options.containsKey(TableCatalog.PROP_PROVIDER)) {
      throw noSessionCatalog();
    }
    if (path == null || path.isBlank()) {
      throw new IllegalArgumentException(
          "format(\"winnow\") needs exactly one path, the folder of a table, in load or save");
    }
    return SessionStorage.table(SessionStorage.qualify(path), options.asCaseSensitiveMap());
  }

  /** Spark passes partitionBy and clusterBy as JSON arrays of names. */
  private static List<Transform> transforms(CaseInsensitiveStringMap options) {
    List<Transform> transforms = new ArrayList<>();
    columns(options, "__partition_columns")
        .forEach(column -> transforms.add(LogicalExpressions.identity(column)));
    List<NamedReference> clustering = columns(options, "__clustering_columns");
    if (!clustering.isEmpty()) {
      transforms.add(LogicalExpressions.clusterBy(clustering.toArray(NamedReference[]::new)));
    }
    return transforms;
  }

  private static List<NamedReference> columns(CaseInsensitiveStringMap options, String option) {
    String[] names = JsonUtil.parse(options.getOrDefault(option, "[]"), JsonUtil::getStringArray);
    return Arrays.stream(names)
        .map(name -> Expressions.column(name.startsWith("`") ? name : SqlText.name(name)))
        .toList();
  }

  /** Spark asks in the same way for a write, which needs no table yet, and for such a read. */
  private record Unopened(StructType given, CaseInsensitiveStringMap options)
      implements SupportsRead {
    @Override
    public String name() {
      return options.getOrDefault("path", WinnowTable.PROVIDER);
    }

    @Override
    public Column[] columns() {
      return CatalogV2Util.structTypeToV2Columns(given);
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
    }

    @Override
    @SuppressWarnings("deprecation")
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
      WinnowTable table = load(options);
      if (!PathTable.hasColumnsOf(table.schema(), given)) {
        throw new IllegalArgumentException(
            "The schema given for "
                + name()
                + " is not the table's ("
                + table.schema().toDDL()
                + "); a Winnow table knows its schema, so leave it out");
      }
      return table.newScanBuilder(scanOptions);
    }

    /** The options may hold credentials. */
    @Override
    public String toString() {
      return name();
    }
  }
}
