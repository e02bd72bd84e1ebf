package dev.winnow.spark;

import dev.winnow.spark.catalog.PathTables;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.stream.PathSinks;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.SupportsV1OverwriteWithSaveAsTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** {@code format("winnow")}: tables by their paths, with no setting on the session. */
public final class WinnowDataSource
    implements DataSourceRegister,
        SupportsV1OverwriteWithSaveAsTable,
        CreatableRelationProvider,
        PathSinks {
  /** The table that {@link #inferSchema} found. Spark makes a data source for each read. */
  private @Nullable Table loaded;

  @Override
  public String shortName() {
    return WinnowTable.PROVIDER;
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public boolean supportsDataType(DataType type) {
    return true;
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    loaded = PathTables.load(options);
    return loaded.schema();
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    Table table = loaded;
    loaded = null;
    return table != null
        ? table
        : PathTables.withSchema(schema, new CaseInsensitiveStringMap(properties));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> parameters,
      Dataset<Row> rows) {
    PathTables.save(
        rows, mode, new CaseInsensitiveStringMap(CollectionConverters.asJava(parameters)));
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return rows.schema();
      }
    };
  }
}
