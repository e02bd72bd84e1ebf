package dev.winnow.writer.verify;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.key.RowHashes;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file of a run, or one of the data files that the run covers, and sums the hashes of its
 * entries. The two sides of an intact run have the same sum, whatever their order.
 *
 * @param terms those of the run's columns, as this file gives them
 * @param part the checks of a run's own file; absent for a data file
 * @param isCovered for a run's own file, from each entry's number on, whether the snapshot has its
 *     row's file
 * @param start the number of a data file's first entry
 */
public record RunCheck(
    Storage storage,
    String run,
    StoredFile file,
    List<Term> terms,
    @Nullable FileCheck part,
    NavigableMap<Long, Boolean> isCovered,
    long start)
    implements Serializable {

  /** What one check found. The sum of a run's own file is negated. */
  public record Result(String run, long sum, List<Problem> problems) implements Serializable {}

  /** The checks of all runs of a table. Adds a problem for each that cannot be read at all. */
  public static List<RunCheck> of(TableVersion table, List<Problem> problems) {
    Map<String, FileEntry> live = new HashMap<>();
    LiveFiles.of(table).forEach(file -> live.put(file.stored().location(), file));
    List<RunCheck> checks = new ArrayList<>();
    for (SortedIndex index : SortedIndex.of(table)) {
      for (String name : RunLists.of(table, index)) {
        try {
          checks.addAll(of(index, index.folder() + name, live));
        } catch (DamagedFileException | UncheckedIOException e) {
          problems.add(Problem.of(Problem.Check.INDEX, index.folder() + name, e));
        }
      }
    }
    return checks;
  }

  private static List<RunCheck> of(
      SortedIndex index, String location, Map<String, FileEntry> live) {
    Storage storage = index.shape().storage();
    Run run = Run.read(storage, location);
    List<Term> stored =
        index.shape().schema().columns().stream()
            .map(Term.Column::new)
            .filter(run::holds)
            .map(Term.class::cast)
            .toList();
    List<Term> computed =
        stored.stream()
            .skip(1)
            .map(column -> SortedIndex.termOf(index.keys(), (Term.Column) column))
            .toList();
    List<RunCheck> checks = new ArrayList<>();
    NavigableMap<Long, Boolean> isCovered = new TreeMap<>();
    long start = 0;
    for (Run.Source source : run.sources()) {
      FileEntry file = source.declined() ? null : live.get(source.location());
      isCovered.put(start, file != null);
      if (file != null) {
        checks.add(
            new RunCheck(storage, location, file.stored(), computed, null, new TreeMap<>(), start));
      }
      start += source.rows();
    }
    for (DataFile part : run.parts()) {
      FileEntry file = FileEntry.of(part, PartitionSpec.unpartitioned(), null);
      checks.add(
          new RunCheck(
              storage,
              location,
              file.stored(),
              stored,
              FileCheck.of(index.shape(), file),
              isCovered,
              0));
    }
    return checks;
  }

  /** The data files must have been found intact. */
  public Result check() {
    List<Problem> problems = part == null ? List.of() : part.run();
    if (!problems.isEmpty()) {
      return new Result(
          run,
          0,
          problems.stream()
              .map(found -> new Problem(Problem.Check.INDEX, found.location(), found.detail()))
              .toList());
    }
    List<Term.Column> inputs =
        terms.stream().flatMap(term -> term.inputs().stream()).distinct().toList();
    long[] sum = {0};
    new RowFetcher(storage, inputs)
        .fetchAll(
            file,
            (positions, columns) ->
                sum[0] +=
                    sum(
                        positions,
                        terms.stream().map(term -> values(term, inputs, columns)).toList()));
    return new Result(run, part == null ? sum[0] : -sum[0], List.of());
  }

  private static Vector values(Term term, List<Term.Column> inputs, List<Vector> columns) {
    List<Vector> own =
        term.inputs().stream().map(input -> columns.get(inputs.indexOf(input))).toList();
    return term instanceof Term.Expression expression
        ? expression.evaluator().evaluate(own)
        : own.get(0);
  }

  private long sum(int[] positions, List<Vector> columns) {
    Vector values =
        new StructVector(
            positions.length, null, part == null ? columns : columns.subList(1, columns.size()));
    LongVector entries = part == null ? null : (LongVector) columns.get(0).flatten();
    long sum = 0;
    for (int row = 0; row < positions.length; row++) {
      long entry = entries == null ? start + positions[row] : entries.values()[row];
      Map.Entry<Long, Boolean> source = isCovered.floorEntry(entry);
      if (source == null || source.getValue()) {
        sum += RowHashes.hashAt(entry, values, row);
      }
    }
    return sum;
  }

  /** The problems that the results of all checks show. */
  public static List<Problem> problems(List<Result> results) {
    List<Problem> problems = new ArrayList<>();
    results.stream()
        .collect(Collectors.groupingBy(Result::run))
        .forEach(
            (run, own) -> {
              List<Problem> found =
                  own.stream().flatMap(result -> result.problems().stream()).toList();
              problems.addAll(found);
              if (found.isEmpty() && own.stream().mapToLong(Result::sum).sum() != 0) {
                problems.add(
                    new Problem(
                        Problem.Check.INDEX, run, "Its entries are not those of its data files"));
              }
            });
    return problems;
  }
}
