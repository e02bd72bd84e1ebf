package dev.winnow.writer.compact;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.batch.BatchBuffer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The live rows of some files with their lineage, in the form that a rewrite writes them. */
public record RewriteInput(Split split) implements Serializable {
  /** Few and large batches make few and large shuffle blocks. */
  private static final long BATCH_BYTES = 4 << 20;

  /** How rewritten rows are stored. */
  public static WritePlan writePlan(TableVersion table) {
    return WritePlan.of(table).withColumn(RowColumn.ROW_ID).withColumn(RowColumn.SEQUENCE_NUMBER);
  }

  /** One input for each rewrite. */
  public static List<RewriteInput> whole(TableVersion table, List<Rewrite> rewrites) {
    Split all = scan(table, rewrites).wholeSplit();
    Map<StoredFile, FileSlice> slices = new HashMap<>();
    all.slices().forEach(slice -> slices.put(slice.file().stored(), slice));
    List<RewriteInput> inputs = new ArrayList<>();
    for (Rewrite rewrite : rewrites) {
      // A file with no live row has no slice.
      List<FileSlice> own =
          rewrite.files().stream()
              .flatMap(file -> Stream.ofNullable(slices.get(file.stored())))
              .toList();
      inputs.add(new RewriteInput(new Split(all.spec(), own)));
    }
    return inputs;
  }

  /** One rewrite's rows, shared out for this many cores. */
  public static List<RewriteInput> inParts(TableVersion table, Rewrite rewrite, int cores) {
    return scan(table, List.of(rewrite)).splits(cores).stream().map(RewriteInput::new).toList();
  }

  private static ScanPlan scan(TableVersion table, List<Rewrite> rewrites) {
    List<FileEntry> files = rewrites.stream().flatMap(rewrite -> rewrite.files().stream()).toList();
    List<Term.Column> columns =
        writePlan(table).schema().columns().stream().map(Term.Column::new).toList();
    return ScanPlan.of(table, new Query(columns, RowColumn.inFiles(files)));
  }

  /** Starts to read; the caller closes the reader. */
  public BatchReader open() {
    return split.open(new ScanCounters());
  }

  /** The rows of an open input. */
  public static Iterator<StructVector> batches(BatchReader reader) {
    return Stream.generate(() -> Optional.ofNullable(next(reader)))
        .takeWhile(Optional::isPresent)
        .map(Optional::get)
        .iterator();
  }

  private static @Nullable StructVector next(BatchReader reader) {
    BatchBuffer buffer = new BatchBuffer();
    for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
      StructVector rows =
          new StructVector(
              batch.size(), null, batch.vectors().stream().map(Vector::flatten).toList());
      buffer.add(rows, BatchBuffer.costOfCopy(rows));
      if (buffer.bytes() >= BATCH_BYTES) {
        break;
      }
    }
    return buffer.isEmpty() ? null : buffer.drain();
  }
}
