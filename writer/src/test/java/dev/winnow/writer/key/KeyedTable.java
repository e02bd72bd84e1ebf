package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.OnConflict;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.scan.Scans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** A partitioned table with a primary key, in many small files and granules, with no engine. */
final class KeyedTable {
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "name", Types.StringType.get()),
          Types.NestedField.required(3, "sequence", Types.LongType.get()),
          Types.NestedField.optional(4, "part", Types.LongType.get()));

  /** A row, or the delete of its key. The name follows from the id. */
  record Change(long id, long sequence, long part, boolean isDelete) {
    static Change row(long id, long sequence) {
      return new Change(id, sequence, sequence % 2, false);
    }
  }

  private final Path folder;
  private final StoredTable stored;

  KeyedTable(Path folder, String key, boolean hasSequence, int buckets) {
    this(folder, key, hasSequence, buckets, Orientation.COLUMN);
  }

  KeyedTable(Path folder, String key, boolean hasSequence, int buckets, Orientation orientation) {
    this.folder = folder;
    Map<String, String> properties =
        Map.of(
            PrimaryKey.COLUMNS,
            key,
            PrimaryKey.SEQUENCE,
            hasSequence ? "3" : "",
            TableSettings.TARGET_FILE_SIZE,
            "8000");
    Term.Column first = PrimaryKey.of(SCHEMA, properties).columns().get(0);
    Layout layout =
        new Layout(
            0,
            List.of(first),
            buckets,
            List.of(new SortColumn(Term.Column.of(SCHEMA, 3), false)),
            List.of(),
            32,
            orientation);
    stored =
        StoredTable.create(
            new Storage(Configuration::new),
            folder.resolve("table").toString(),
            new TableDefinition(
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("part").build(),
                layout,
                properties));
  }

  StoredTable stored() {
    return stored;
  }

  void write(OnConflict rule, List<Change> changes) {
    write(rule, changes, KeyCheck.IN_MEMORY);
  }

  void write(OnConflict rule, List<Change> changes, KeyCheck.Engine engine) {
    TableVersion start = stored.current();
    TableVersion version = start.withSettings(Map.of(PrimaryKey.ON_CONFLICT, rule.toString()));
    new TableCommit(stored, start)
        .evolvingTo(version)
        .checkingKeysWith(engine)
        .commit(files(version, changes));
  }

  List<DataFile> files(TableVersion version, List<Change> changes) {
    WritePlan plan = WritePlan.of(version).withDeletes();
    VectorBuilder.Structs rows =
        (VectorBuilder.Structs) VectorBuilder.of(plan.inputSchema().asStruct());
    for (Change change : changes) {
      List<Value> values =
          List.of(
              Value.of(change.id()),
              name(change.id()),
              Value.of(change.sequence()),
              Value.of(change.part()),
              Value.of(change.isDelete()));
      IntStream.range(0, values.size())
          .forEach(i -> rows.fields().get(i).appendValue(values.get(i)));
      rows.endStruct();
    }
    TableWriter writer = new TableWriter(plan, new LocalWorkspace(folder, 1 << 30));
    writer.write(rows.build());
    return writer.finish();
  }

  /** Runs checks with so many bytes of memory. */
  KeyCheck.Engine engine(long memory) {
    return checks ->
        checks.stream().map(check -> check.run(new LocalWorkspace(folder, memory))).toList();
  }

  /** Moves all rows into new files, unless another writer comes first. */
  void rewrite() {
    TableVersion start = stored.current();
    if (LiveFiles.of(start).isEmpty()) {
      return;
    }
    RewriteFiles rewrite =
        stored.iceberg().newRewrite().validateFromSnapshot(start.snapshot().snapshotId());
    LiveFiles.of(start).forEach(file -> rewrite.deleteFile(file.data()));
    files(start, rows(start)).forEach(rewrite::addFile);
    try {
      rewrite.commit();
    } catch (ValidationException overtaken) {
      // An upsert has deleted a row of a rewritten file.
    }
  }

  /** The live rows, in the order of their ids. */
  List<Change> rows() {
    return rows(stored.current());
  }

  private static List<Change> rows(TableVersion version) {
    List<Term.Column> columns = Stream.of(1, 3, 4).map(id -> Term.Column.of(SCHEMA, id)).toList();
    return Scans.read(version, columns).stream()
        .map(
            row -> new Change(row.get(0).asLong(), row.get(1).asLong(), row.get(2).asLong(), false))
        .sorted(Comparator.comparingLong(Change::id))
        .toList();
  }

  List<Value> key(long id) {
    return stored.current().primaryKey().columns().stream()
        .map(column -> column.fieldId() == 1 ? Value.of(id) : name(id))
        .toList();
  }

  /** The files in one of the table's folders, but for the empty one that marks the table. */
  List<Path> filesIn(String name) throws IOException {
    Path parent = folder.resolve("table").resolve(name);
    try (Stream<Path> paths = Files.exists(parent) ? Files.list(parent) : Stream.of()) {
      return paths.filter(path -> path.toFile().length() > 0).sorted().toList();
    }
  }

  private static Value name(long id) {
    return Value.of("name " + id);
  }
}
