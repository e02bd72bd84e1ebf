package dev.winnow.writer.verify;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.key.Keys;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.DataReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Checks every byte of a file's sidecars, and that its rows would give each index again. */
final class IndexCheck {
  private static final String REMEDY = "ALTER TABLE ... MATERIALIZE INDEX";

  /** A filter of text is sized by how its strings came, which the sidecar does not record. */
  private static final List<UnaryOperator<Vector>> FORMS =
      List.of(
          values -> values,
          Vector::flatten,
          values ->
              values instanceof BytesVector
                  ? Objects.requireNonNullElse(Dictionaries.encode(values), values)
                  : values);

  private final FileCheck check;
  private final FileIndexes indexes;
  private final DataReader data;
  private final List<Problem> problems = new ArrayList<>();

  private IndexCheck(FileCheck check, FileIndexes indexes, DataReader data) {
    this.check = check;
    this.indexes = indexes;
    this.data = data;
  }

  /** Throws if the data file cannot be read. */
  static List<Problem> run(FileCheck check) {
    try (FileIndexes indexes = check.indexes().open(check.file());
        DataReader data = new DataReader(check.indexes().storage(), check.file())) {
      IndexCheck run = new IndexCheck(check, indexes, data);
      run.checkBytes();
      run.checkKey();
      check.indexes().all().stream()
          .filter(index -> indexes.size(index) != null)
          .collect(Collectors.groupingBy(Index::term, LinkedHashMap::new, Collectors.toList()))
          .forEach(run::checkTerm);
      return run.problems;
    }
  }

  private void checkBytes() {
    Map<String, RuntimeException> faults = indexes.faults();
    // A damaged sidecar stays where it is, and is no problem once a later one stands in for it.
    if (!faults.isEmpty() && lacksAnyIndex()) {
      faults.forEach(
          (location, fault) ->
              problems.add(
                  new Problem(
                      Problem.Check.INDEX,
                      location,
                      fault.getMessage() + "; " + REMEDY + " builds it again")));
    }
  }

  private boolean lacksAnyIndex() {
    KeyIndex key = check.indexes().key();
    return (key != null && indexes.needsBuilding(key))
        || check.indexes().all().stream().anyMatch(indexes::needsBuilding);
  }

  private void checkKey() {
    KeyIndex key = check.indexes().key();
    if (key != null
        && !indexes.needsBuilding(key)
        && indexes.disagrees(key, new Keys(read(key.columns())))) {
      note("key index");
    }
  }

  private void checkTerm(Term term, List<Index> onTerm) {
    List<Vector> inputs = read(term.inputs());
    List<Index> unmatched = new ArrayList<>(onTerm);
    for (UnaryOperator<Vector> form : FORMS) {
      for (int granuleRows : check.granularities()) {
        if (!unmatched.isEmpty()) {
          TermValues values = TermValues.of(term, inputs.stream().map(form).toList(), granuleRows);
          unmatched.removeIf(index -> !indexes.disagrees(index, values, granuleRows));
        }
      }
    }
    unmatched.forEach(index -> note(index.toString()));
  }

  private List<Vector> read(List<Term.Column> columns) {
    int[] rows = IntStream.range(0, check.file().rowCount()).toArray();
    return columns.stream().map(column -> data.read(column, rows, rows.length)).toList();
  }

  private void note(String index) {
    problems.add(
        new Problem(
            Problem.Check.INDEX,
            check.file().location(),
            "The %s disagrees with the file's rows; delete %s, and then run %s"
                .formatted(
                    index,
                    String.join(" and ", check.indexes().sidecarsOf(check.file())),
                    REMEDY)));
  }
}
