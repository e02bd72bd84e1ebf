package dev.winnow.writer;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.BatchBuffer;
import dev.winnow.writer.batch.Columns;
import dev.winnow.writer.batch.Piece;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.key.KeyFileWriter;
import dev.winnow.writer.key.Tombstones;
import dev.winnow.writer.parquet.WrittenFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;

/**
 * What one task's rows pass on their way into a table with a primary key. It refuses a null key,
 * and takes the deletes out of a change feed to write their keys as files, each of one bucket.
 */
final class KeyedInput {
  private static final long BUFFER_BYTES = 16 << 20;

  private final WritePlan plan;
  private final PrimaryKey key;
  private final KeyFileWriter writer;
  private final FileKeys buckets;
  private final BatchBuffer buffer = new BatchBuffer();
  private final List<DataFile> files = new ArrayList<>();
  private final List<String> begun = new ArrayList<>();

  KeyedInput(WritePlan plan, PrimaryKey key) {
    this.plan = plan;
    this.key = key;
    this.writer = new KeyFileWriter(plan.indexes(), key, plan.settings());
    this.buckets =
        new FileKeys(
            writer.schema(),
            PartitionSpec.unpartitioned(),
            new Layout(
                0,
                plan.layout().distributionKey(),
                plan.layout().bucketCount(),
                List.of(),
                List.of(),
                Layout.DEFAULT_GRANULARITY));
  }

  /** The rows to store, with just the table's columns. */
  StructVector admit(StructVector batch) {
    for (Term.Column column : key.columnsAndSequence()) {
      Vector values = new Columns(plan.schema()).get(batch, column.fieldId());
      if (values.nulls() != null && IntStream.range(0, values.size()).anyMatch(values::isNull)) {
        throw new IllegalArgumentException(
            "A written row has NULL in column \"%s\", which is %s and so NOT NULL; filter such rows out, or give them a value"
                .formatted(
                    column.name(),
                    key.columns().contains(column) ? "in the primary key" : "the sequence_column"));
      }
    }
    return plan.hasDeletes() ? takeDeletes(batch) : batch;
  }

  private StructVector takeDeletes(StructVector batch) {
    int columnCount = batch.fields().size() - 1;
    long[] isDelete = ((LongVector) batch.fields().get(columnCount).flatten()).values();
    StructVector rows =
        new StructVector(batch.size(), null, batch.fields().subList(0, columnCount));
    int[] deletes = IntStream.range(0, batch.size()).filter(row -> isDelete[row] != 0).toArray();
    if (deletes.length > 0) {
      Columns columns = new Columns(plan.schema());
      StructVector keys =
          new StructVector(
              deletes.length,
              null,
              key.columnsAndSequence().stream()
                  .map(column -> columns.get(rows, column.fieldId()).take(deletes, deletes.length))
                  .toList());
      buffer.add(keys, BatchBuffer.cost(keys));
      if (buffer.bytes() >= BUFFER_BYTES) {
        flush();
      }
    }
    return Piece.take(
        rows, IntStream.range(0, batch.size()).filter(row -> isDelete[row] == 0).toArray());
  }

  List<DataFile> finish() {
    flush();
    return files;
  }

  void abort() {
    begun.forEach(plan::deleteFile);
  }

  private void flush() {
    if (buffer.isEmpty()) {
      return;
    }
    StructVector keys = buffer.drain();
    List<SortVector> group = buckets.group(keys);
    int[] destinations = new int[keys.size()];
    Arrays.setAll(destinations, row -> buckets.bucket(group, row));
    for (Piece piece : Piece.split(keys, destinations, buckets.bucketCount()).toList()) {
      String location =
          plan.location()
              + Tombstones.FOLDER
              + DataFileName.create(plan.layout().id(), piece.destination());
      begun.add(location);
      WrittenFile written = writer.write(location, piece.rows());
      files.add(
          DataFiles.builder(PartitionSpec.unpartitioned())
              .withPath(location)
              .withFormat(FileFormat.PARQUET)
              .withFileSizeInBytes(written.file().size())
              .withMetrics(written.metrics())
              .build());
    }
  }
}
