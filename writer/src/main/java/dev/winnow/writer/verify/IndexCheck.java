package dev.winnow.writer.verify;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.Keys;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.writer.batch.Columns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks every byte of a file's sidecars, that the key index finds every row, and that each other
 * index is right about the values of rows from all over the file.
 */
final class IndexCheck implements AutoCloseable {
  /** A probe may cost as much as a pass over the file, so there is none for every row. */
  private static final int SAMPLE_ROWS = 256;

  private static final String REMEDY = "; ALTER TABLE ... MATERIALIZE INDEX builds it again";

  private final TableIndexes table;
  private final Columns columns;
  private final StoredFile file;
  private final FileIndexes indexes;
  private boolean missesKeys;

  IndexCheck(TableIndexes table, Schema schema, StoredFile file) {
    this.table = table;
    this.columns = new Columns(schema);
    this.file = file;
    this.indexes = table.open(file);
  }

  void add(int[] positions, StructVector rows) {
    KeyIndex key = table.key();
    if (key != null) {
      Keys keys =
          new Keys(
              key.columns().stream().map(column -> columns.get(rows, column.fieldId())).toList());
      for (int row = 0; row < positions.length && !missesKeys; row++) {
        RoaringBitmap found = indexes.keyRows(key, new long[] {keys.hashes()[row]});
        if (found == null) {
          return;
        }
        missesKeys = !found.contains(positions[row]);
      }
    }
  }

  List<Problem> finish() {
    List<Problem> problems = new ArrayList<>();
    Map<String, RuntimeException> faults = indexes.faults();
    // A damaged sidecar stays where it is, and is no problem once a later one stands in for it.
    if (!faults.isEmpty() && lacksAnyIndex()) {
      faults.forEach(
          (location, fault) ->
              problems.add(
                  new Problem(Problem.Check.INDEX, location, fault.getMessage() + REMEDY)));
    }
    if (missesKeys) {
      problems.add(disagrees("key index"));
    }
    table.all().stream()
        .filter(index -> indexes.size(index) != null)
        .collect(Collectors.groupingBy(Index::term, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (term, onTerm) ->
                wrongOnSample(term, onTerm)
                    .forEach(index -> problems.add(disagrees(index.toString()))));
    return problems;
  }

  private boolean lacksAnyIndex() {
    KeyIndex key = table.key();
    return (key != null && indexes.needsBuilding(key))
        || table.all().stream().anyMatch(indexes::needsBuilding);
  }

  private Problem disagrees(String index) {
    return new Problem(
        Problem.Check.INDEX,
        file.location(),
        "The "
            + index
            + " disagrees with the file's rows; delete its sidecars, and then ALTER TABLE ... MATERIALIZE INDEX");
  }

  private Set<Index> wrongOnSample(Term term, List<Index> onTerm) {
    RoaringBitmap sample = new RoaringBitmap();
    for (long i = 0; i < SAMPLE_ROWS && file.rowCount() > 0; i++) {
      sample.add((int) (i * (file.rowCount() - 1) / (SAMPLE_ROWS - 1)));
    }
    Set<Index> wrong = new LinkedHashSet<>();
    new RowFetcher(table.storage(), term.inputs())
        .fetch(
            file,
            sample,
            (positions, inputs) -> {
              Map<Filter, RoaringBitmap> passing = new LinkedHashMap<>();
              for (int row = 0; row < positions.length; row++) {
                passing
                    .computeIfAbsent(filterFor(term, inputs, row), filter -> new RoaringBitmap())
                    .add(positions[row]);
              }
              RoaringBitmap all = RoaringBitmap.bitmapOf(positions);
              passing.forEach(
                  (filter, rows) ->
                      onTerm.stream()
                          .filter(index -> isWrong(index, filter, rows, all))
                          .forEach(wrong::add));
            });
    return wrong;
  }

  private boolean isWrong(Index index, Filter filter, RoaringBitmap passing, RoaringBitmap sample) {
    if (!(filter instanceof Filter.Leaf leaf) || !index.serves(leaf)) {
      return false;
    }
    RowSelection answer = indexes.select(index, leaf, RowSelection.unknown(file.rowCount()));
    return !RowSelection.includes(answer.possible(), passing)
        || (leaf instanceof Filter.In
            && !RowSelection.includes(passing, RoaringBitmap.and(answer.certain(), sample)));
  }

  /** A filter that the row passes: on its value, or on the first element of its list. */
  private static Filter filterFor(Term term, List<Vector> inputs, int row) {
    List<Vector> own =
        inputs.stream().map(input -> input.take(new int[] {row}, 1).flatten()).toList();
    Vector values;
    try {
      values =
          term instanceof Term.Expression expression
              ? expression.evaluator().evaluate(own)
              : own.get(0);
    } catch (Exception e) {
      // Such a row is indexed as undecided.
      return Filter.TRUE;
    }
    if (values instanceof ListVector list) {
      Value first =
          list.isNull(0) || list.offsets()[1] == list.offsets()[0]
              ? null
              : list.elements().value(list.offsets()[0]);
      return first == null ? Filter.TRUE : new Filter.AnyElement(term, ValueSet.of(first));
    }
    Value value = values.value(0);
    return Filter.in(
        term, value == null ? ValueSet.onlyNull(ValueKind.of(term.type())) : ValueSet.of(value));
  }

  @Override
  public void close() {
    indexes.close();
  }
}
