package dev.winnow.spark.upkeep;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.generated.Formula;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.write.RowDeletion;
import dev.winnow.writer.verify.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Checks the generated columns in the files that other engines have written. */
public final class ForeignValues {
  private ForeignValues() {}

  /** One for each file and column in which a live row contradicts the expression. */
  public static List<Problem> problems(TableVersion table) {
    return problems(table, GeneratedFilters.unchecked(table));
  }

  /** The locations of such files as can be rewritten without misleading a later query. */
  public static Set<String> sound(TableVersion table) {
    Set<String> sound =
        LiveFiles.of(table).stream()
            .filter(file -> !GeneratedColumn.holdIn(file.name()))
            .map(file -> file.data().location())
            .collect(Collectors.toCollection(HashSet::new));
    problems(table).forEach(problem -> sound.remove(problem.location()));
    return sound;
  }

  private static List<Problem> problems(TableVersion table, List<FileEntry> files) {
    List<Problem> problems = new ArrayList<>();
    List<Integer> used =
        GeneratedFilters.columns(table).stream().map(Term.Column::fieldId).toList();
    for (GeneratedColumn column : GeneratedColumn.of(table)) {
      if (files.isEmpty() || !used.contains(column.fieldId())) {
        continue;
      }
      Formula formula = Formula.of(column, table.schema(), SparkTypes.toSpark(table));
      ScanPlan plan =
          ScanPlan.over(table, new Query(List.of(), contradiction(column, formula, table)), files);
      Map<String, Long> counts = new TreeMap<>();
      for (Map<String, RoaringBitmap> split : RowDeletion.REMOVALS.engine().apply(plan)) {
        split.forEach((file, rows) -> counts.merge(file, rows.getLongCardinality(), Long::sum));
      }
      counts.values().removeIf(count -> count == 0);
      counts.forEach(
          (file, count) ->
              problems.add(
                  new Problem(
                      Problem.Check.GENERATED,
                      file,
                      "In %d rows of another engine, column \"%s\" is not %s; UPDATE them with SET %s = DEFAULT"
                          .formatted(
                              count,
                              formula.name(),
                              formula.sql(),
                              SqlText.name(formula.name())))));
    }
    return problems;
  }

  private static Filter contradiction(GeneratedColumn column, Formula formula, TableVersion table) {
    String sql =
        "%s <=> CAST((%s) AS %s)"
            .formatted(SqlText.name(formula.name()), formula.sql(), formula.type().sql());
    StoredTerm agrees = StoredTerms.expression(sql, table.schema(), column.expression().settings());
    List<Term> terms = IndexDefinition.bind(agrees, table.schema(), table.metadata().properties());
    return terms.isEmpty() ? Filter.TRUE : Filter.in(terms.get(0), ValueSet.of(Value.of(false)));
  }
}
