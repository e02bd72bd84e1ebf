package dev.winnow.writer.scan;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.sorted.IndexPlanner;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.Removal;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.sorted.LocalRunEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** A real table of atomic columns with the field ids 1, 2, ..., and the same rows in a list. */
final class ModelTable {
  private final Path folder;
  private final StoredTable stored;
  private final List<List<Value>> rows = new ArrayList<>();

  ModelTable(Path folder, TableDefinition definition) {
    this(folder, definition, false);
  }

  /** A remote table is read in waves of files, with pages fetched ahead. */
  ModelTable(Path folder, TableDefinition definition, boolean isRemote) {
    this.folder = folder;
    stored =
        StoredTable.create(
            Storage.withSettings(FolderFileSystem.settings("hdfs", folder)),
            isRemote ? "hdfs:/t" : folder.toString(),
            definition);
  }

  List<List<Value>> rows() {
    return rows;
  }

  List<Term.Column> columns() {
    return stored.current().schema().columns().stream().map(Term.Column::new).toList();
  }

  void append(List<Vector> columns) {
    int size = columns.get(0).size();
    TableWriter writer =
        new TableWriter(WritePlan.of(stored.current()), new LocalWorkspace(folder, 1L << 30));
    writer.write(new StructVector(size, null, columns));
    new TableCommit(stored, stored.current())
        .buildingRunsWith(new LocalRunEngine(folder))
        .commit(writer.finish());
    rows.addAll(Scans.rowsOf(new Batch(size, columns)));
  }

  void delete(Filter filter, Predicate<List<Value>> sameInTheModel) {
    ScanPlan plan = IndexPlanner.fromDataFiles(stored.current(), new Query(List.of(), filter));
    Map<String, RoaringBitmap> matches = plan.wholeSplit().matchingRows();
    Removal removal = new Removal(stored.current());
    for (FileEntry file : plan.files()) {
      if (matches.containsKey(file.stored().location())) {
        removal.add(file, matches.get(file.stored().location()));
      }
    }
    new TableCommit(stored, stored.current()).deleting(version -> removal).commit(List.of());
    rows.removeIf(sameInTheModel);
  }

  TableVersion version() {
    return stored.current();
  }

  ScanPlan plan(Query query) {
    return IndexPlanner.cheapest(stored.current(), query);
  }

  /** Null if no index gives the order. */
  ScanPlan planInOrder(Query query, Ordering order) {
    return IndexPlanner.inOrder(stored.current(), query, order);
  }
}
