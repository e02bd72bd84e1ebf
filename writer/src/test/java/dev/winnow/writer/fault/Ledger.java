package dev.winnow.writer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.DraftTable;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.compact.LocalEngine;
import dev.winnow.writer.index.LateIndexes;
import dev.winnow.writer.scan.Scans;
import dev.winnow.writer.sorted.LocalRunEngine;
import dev.winnow.writer.sorted.MergePolicy;
import dev.winnow.writer.sorted.SortedRuns;
import dev.winnow.writer.spill.Workspace;
import dev.winnow.writer.vacuum.Vacuum;
import dev.winnow.writer.verify.FileCheck;
import dev.winnow.writer.verify.MetadataCheck;
import dev.winnow.writer.verify.Problem;
import dev.winnow.writer.verify.RunCheck;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** A keyed table with every kind of file, and each kind of commit as an engine would make it. */
record Ledger(StoredTable table, Path spills) {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "version", Types.LongType.get()));
  private static final Term.Column ID = Term.Column.of(SCHEMA, 1);
  private static final Term.Column VERSION = Term.Column.of(SCHEMA, 2);
  private static final IndexDefinition SORTED = index(SortedOptions.KIND);

  private static IndexDefinition index(String kind) {
    return new IndexDefinition(kind, kind, Map.of(), List.of(StoredTerm.column(2)), List.of());
  }

  /** As CREATE TABLE AS SELECT. */
  void create() {
    DraftTable draft =
        table.draftCreation(
            new TableDefinition(
                SCHEMA,
                PartitionSpec.unpartitioned(),
                new Layout(0, List.of(ID), 1, List.of(), List.of(), 16, Orientation.HYBRID),
                Map.of(
                    PrimaryKey.COLUMNS, "1",
                    PrimaryKey.SEQUENCE, "2",
                    IndexDefinition.PROPERTY, IndexDefinition.format(List.of(SORTED)))));
    try {
      new Ledger(draft, spills).write(0, 40, 1, id -> false);
      draft.publish();
    } catch (RuntimeException e) {
      draft.discard();
      throw e;
    }
  }

  /** Writes a change feed for a range of ids. */
  void write(long from, long to, long version, LongPredicate isDelete) {
    write(from, to, version, isDelete, workspace());
  }

  void write(long from, long to, long version, LongPredicate isDelete, Workspace workspace) {
    TableVersion start = table.current();
    TableWriter writer = new TableWriter(WritePlan.of(start).withDeletes(), workspace);
    List<Vector> columns =
        Stream.<LongUnaryOperator>of(id -> id, id -> version, id -> isDelete.test(id) ? 1 : 0)
            .map(column -> LongStream.range(from, to).map(column).toArray())
            .<Vector>map(values -> new LongVector(values.length, null, values))
            .toList();
    List<DataFile> files;
    try {
      writer.write(new StructVector((int) (to - from), null, columns));
      files = writer.finish();
    } catch (RuntimeException e) {
      writer.abort();
      throw e;
    }
    new TableCommit(table, start).buildingRunsWith(new LocalRunEngine(spills)).commit(files);
  }

  void delete(long from, long to) {
    Filter range = Filter.in(ID, ValueSet.between(Value.of(from), Value.of(to - 1)));
    new TableCommit(table, table.current())
        .deleting(version -> Scans.REMOVALS.matching(version, range))
        .commit(List.of());
  }

  void compact() {
    new Compaction(table, new LocalEngine(workspace())).compact(Filter.TRUE, Map.of());
    SortedRuns.merge(table, new LocalRunEngine(spills), MergePolicy.THOROUGH, file -> true);
  }

  /** Declares an index unless it is there, and builds it. */
  void buildIndex(String kind) {
    table.update(
        version -> {
          List<IndexDefinition> all =
              Stream.concat(IndexDefinition.of(version).stream(), Stream.of(index(kind)))
                  .distinct()
                  .toList();
          return TableMetadata.buildFrom(version.metadata())
              .setProperties(Map.of(IndexDefinition.PROPERTY, IndexDefinition.format(all)))
              .build();
        });
    TableVersion version = table.current();
    LateIndexes work = new LateIndexes(TableIndexes.of(version), index(kind).bind(version));
    LateIndexes.commit(
        table,
        LiveFiles.of(version).stream()
            .flatMap(file -> Stream.ofNullable(work.build(file.stored())))
            .toList());
  }

  /** Whether every file has the index of a kind. */
  boolean isIndexed(String kind) {
    TableVersion version = table.current();
    for (FileEntry file : LiveFiles.of(version)) {
      try (FileIndexes indexes = TableIndexes.of(version).open(file.stored())) {
        if (indexes.needsBuilding(index(kind).bind(version).get(0))) {
          return false;
        }
      }
    }
    return true;
  }

  void vacuum() {
    new Vacuum(table, Instant.now().plusSeconds(1), 1).run();
  }

  /** The version of each id; null if there is no table. */
  Map<Long, Long> rows() {
    TableVersion version = table.find();
    if (version == null) {
      return null;
    }
    Map<Long, Long> rows = new TreeMap<>();
    for (List<Value> row : Scans.read(version, List.of(ID, VERSION))) {
      assertThat(rows.put(row.get(0).asLong(), row.get(1).asLong())).isNull();
    }
    return rows;
  }

  /** What {@code verify} finds. */
  List<Problem> problems() {
    TableVersion version = table.current();
    List<Problem> problems = new ArrayList<>(MetadataCheck.run(version));
    LiveFiles.of(version).forEach(file -> problems.addAll(FileCheck.of(version, file).run()));
    List<RunCheck> runs = RunCheck.of(version, problems);
    problems.addAll(RunCheck.problems(runs.stream().map(RunCheck::check).toList()));
    return problems;
  }

  private Workspace workspace() {
    return new LocalWorkspace(spills, 1 << 28);
  }
}
