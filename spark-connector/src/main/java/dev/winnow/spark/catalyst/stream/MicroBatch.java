package dev.winnow.spark.catalyst.stream;

import dev.winnow.format.key.OnConflict;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.write.WriteOptions;
import dev.winnow.writer.commit.Transaction;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One batch of a stream, which a table takes once however often Spark runs it. */
record MicroBatch(String queryId, long number, OutputMode mode, Map<String, String> given) {
  /** Writes a batch's rows as an overwrite or an append, with some options. */
  interface Write {
    void run(Dataset<Row> rows, boolean overwrites, CaseInsensitiveStringMap options);
  }

  /** The table is null if the first batch is to create it. */
  void write(RDD<InternalRow> rows, StructType type, @Nullable TableVersion table, Write write) {
    Transaction step = new Transaction(queryId, number);
    if (table != null && step.isIn(table)) {
      // Stateful operators must still run, to store their state for this batch.
      rows.count();
      return;
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(given);
    if (options.containsKey(WriteOptions.APPLICATION)
        || options.containsKey(WriteOptions.VERSION)) {
      throw new IllegalArgumentException(
          "A stream is written exactly once by its checkpoint; leave out "
              + WriteOptions.APPLICATION
              + " and "
              + WriteOptions.VERSION);
    }
    options.put(WriteOptions.APPLICATION, step.application());
    options.put(WriteOptions.VERSION, Long.toString(step.version()));
    if (mode.equals(OutputMode.Update())) {
      if (table != null
          ? table.primaryKey() == null
          : !options.containsKey(Property.PRIMARY_KEY.toString())) {
        throw new IllegalArgumentException(
            "The output mode update replaces rows by their primary key, and the table has none; declare a primary_key, or use the mode append or complete");
      }
      options.putIfAbsent(Property.ON_CONFLICT.toString(), OnConflict.UPDATE.toString());
    }
    boolean overwrites = mode.equals(OutputMode.Complete());
    if (overwrites) {
      // Each batch is the whole result, whatever the session says of partitions.
      options.putIfAbsent(WriteOptions.OVERWRITE_MODE, "static");
    }
    write.run(
        SparkSession.active().internalCreateDataFrame(rows, type, false),
        overwrites,
        new CaseInsensitiveStringMap(options));
  }
}
