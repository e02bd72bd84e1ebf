package dev.winnow.writer;

import dev.winnow.format.avro.BlockCodec;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.avro.RowFileWriter;
import dev.winnow.writer.parquet.DataFileOptions;
import dev.winnow.writer.parquet.DataFileWriter;
import dev.winnow.writer.parquet.FileMetrics;
import dev.winnow.writer.parquet.WrittenFile;
import java.util.List;
import java.util.stream.Collectors;

/** Writes sorted rows in the forms that the layout's orientation asks for. */
final class DataWriter {
  private final WritePlan plan;
  private final DataFileOptions options;

  DataWriter(WritePlan plan) {
    this.plan = plan;
    this.options =
        new DataFileOptions(
            plan.layout().granularity(),
            Codec.named(plan.settings().compression()),
            plan.layout().keyColumns().stream()
                .map(Term.Column::fieldId)
                .collect(Collectors.toSet()));
  }

  /** Writes the data file at a location. After a failure the caller has the plan delete it. */
  WrittenFile write(String location, List<Vector> columns) {
    Orientation orientation = plan.layout().orientation();
    if (orientation == Orientation.ROW) {
      int rows = columns.get(0).size();
      long size = writeRows(location, new StoredFile(location, 0, rows), columns);
      return new WrittenFile(
          new StoredFile(location, size, rows),
          FileMetrics.measure(plan.schema(), columns, size, options));
    }
    WrittenFile written =
        DataFileWriter.write(plan.storage(), location, plan.schema(), columns, options);
    if (orientation == Orientation.HYBRID) {
      writeRows(plan.indexes().rowSidecar(written.file()), written.file(), columns);
    }
    return written;
  }

  private long writeRows(String location, StoredFile dataFile, List<Vector> columns) {
    return RowFileWriter.write(
        plan.storage(),
        location,
        dataFile.name(),
        plan.schema(),
        columns,
        BlockCodec.closestTo(options.codec()));
  }
}
