package dev.winnow.writer;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.parquet.DataFileReader;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** A table in a temporary folder, written and read with no engine. */
public final class TestTable implements Workspace {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "user", Types.LongType.get()),
          Types.NestedField.optional(3, "ts", Types.TimestampType.withZone()),
          Types.NestedField.optional(4, "text", Types.StringType.get()));
  public static final Term.Column ID = Term.Column.of(SCHEMA, 1);
  public static final Term.Column USER = Term.Column.of(SCHEMA, 2);
  public static final Term.Column TS = Term.Column.of(SCHEMA, 3);
  public static final Term.Column TEXT = Term.Column.of(SCHEMA, 4);

  /** A row of {@link #SCHEMA}. */
  public record Event(long id, Long user, Long ts, String text) {}

  private final Path folder;
  private final StoredTable stored;
  private final AtomicInteger spills = new AtomicInteger();
  private long memory = 1 << 30;

  public TestTable(Path parent, PartitionSpec spec, Layout layout, Map<String, String> properties) {
    this.folder = parent.resolve(UUID.randomUUID().toString());
    this.stored =
        StoredTable.create(
            new Storage(Configuration::new),
            folder.resolve("table").toString(),
            new TableDefinition(SCHEMA, spec, layout, properties));
  }

  public StoredTable stored() {
    return stored;
  }

  public TestTable withMemory(long bytes) {
    memory = bytes;
    return this;
  }

  /** A writer that has taken the events numbered from {@code from} up to {@code to}. */
  public TableWriter writer(int from, int to, IntFunction<Event> events) {
    TableWriter writer = new TableWriter(WritePlan.of(stored.current()), this);
    for (int start = from; start < to; start += 500) {
      writer.write(
          batch(IntStream.range(start, Math.min(to, start + 500)).mapToObj(events).toList()));
    }
    return writer;
  }

  public List<DataFile> append(int from, int to, IntFunction<Event> events) {
    List<DataFile> files = writer(from, to, events).finish();
    commit().commit(files);
    return files;
  }

  public TableCommit commit() {
    return new TableCommit(stored, stored.current());
  }

  public List<FileEntry> files() {
    return LiveFiles.of(stored.current());
  }

  /** A file's values as they are stored, deleted or not. */
  public Vector column(FileEntry file, Term.Column column) {
    int rows = file.stored().rowCount();
    try (DataFileReader reader = DataFileReader.open(stored.storage(), file.stored())) {
      return reader.column(column).read(IntStream.range(0, rows).toArray(), rows);
    }
  }

  /** The ids of the live rows, in order. */
  public List<Long> ids() {
    List<Long> ids = new ArrayList<>();
    ScanPlan plan = ScanPlan.of(stored.current(), new Query(List.of(ID), Filter.TRUE));
    try (BatchReader reader = plan.wholeSplit().open(new ScanCounters())) {
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.size(); row++) {
          ids.add(batch.vectors().get(0).value(row).asLong());
        }
      }
    }
    return ids.stream().sorted().toList();
  }

  /** Every file of the table and of its spills. */
  public List<Path> filesOnDisk() {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int spillCount() {
    return spills.get();
  }

  public static StructVector batch(List<Event> events) {
    VectorBuilder.Structs rows = (VectorBuilder.Structs) VectorBuilder.of(SCHEMA.asStruct());
    rows.reserve(events.size());
    for (Event event : events) {
      rows.fields().get(0).appendValue(Value.of(event.id()));
      rows.fields().get(1).appendValue(event.user() == null ? null : Value.of(event.user()));
      rows.fields().get(2).appendValue(event.ts() == null ? null : Value.of(event.ts()));
      rows.fields().get(3).appendValue(event.text() == null ? null : Value.of(event.text()));
      rows.endStruct();
    }
    return rows.build();
  }

  @Override
  public long reserve(long bytes) {
    return Math.min(bytes, memory);
  }

  @Override
  public Path newFile() {
    return folder.resolve(spills.incrementAndGet() + ".spill");
  }

  @Override
  public OutputStream write(Path file) throws IOException {
    return Files.newOutputStream(file);
  }

  @Override
  public InputStream read(Path file) throws IOException {
    return Files.newInputStream(file);
  }
}
