package dev.winnow.spark.catalyst.stream;

import dev.winnow.format.table.StoredTable;
import dev.winnow.spark.catalog.PathTables;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * {@code writeStream.format("winnow").start(path)}. The first batch creates the table if need be.
 */
public interface PathSinks extends StreamSinkProvider {
  @Override
  default Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> parameters,
      Seq<String> partitionColumns,
      OutputMode mode) {
    Map<String, String> options = new HashMap<>(CollectionConverters.asJava(parameters));
    if (!partitionColumns.isEmpty()) {
      options.put(
          DataSourceUtils.PARTITIONING_COLUMNS_KEY(),
          DataSourceUtils.encodePartitioningColumns(partitionColumns));
    }
    StoredTable table = PathTables.table(new CaseInsensitiveStringMap(options));
    return new Sink() {
      @Override
      public void addBatch(long number, Dataset<Row> rows) {
        String queryId =
            rows.sparkSession().sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
        new MicroBatch(queryId, number, mode, options)
            .write(
                rows.queryExecution().toRdd(),
                rows.schema(),
                table.find(),
                (batch, overwrites, all) ->
                    PathTables.save(batch, overwrites ? SaveMode.Overwrite : SaveMode.Append, all));
      }

      @Override
      public String toString() {
        return "Winnow[" + table.location() + "]";
      }
    };
  }
}
