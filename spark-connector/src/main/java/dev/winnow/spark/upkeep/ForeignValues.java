package dev.winnow.spark.upkeep;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.generated.GeneratedColumn;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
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
import org.apache.iceberg.types.Type;
import org.roaringbitmap.RoaringBitmap;

/** Checks the generated columns in the files that other engines have written. */
public final class ForeignValues {
  private ForeignValues() {}

  /** The locations of those that can be rewritten without misleading a later query. */
  public static Set<String> sound(TableVersion table) {
    Set<String> sound = new HashSet<>();
    GeneratedFilters.unchecked(table).forEach(file -> sound.add(file.data().location()));
    problems(table).forEach(problem -> sound.remove(problem.location()));
    return sound;
  }

  /** One for each file and column in which a live row contradicts the expression. */
  public static List<Problem> problems(TableVersion table) {
    List<FileEntry> files = GeneratedFilters.unchecked(table);
    List<Problem> problems = new ArrayList<>();
    for (GeneratedColumn column : GeneratedColumn.of(table)) {
      Type type = table.schema().findType(column.fieldId());
      // No query relies on a struct or a map, and maps cannot be compared.
      if (files.isEmpty()
          || !(type.isListType() ? type.asListType().elementType() : type).isPrimitiveType()) {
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
        SqlText.name(formula.name()) + " <=> " + StoredTerms.cast(formula.sql(), formula.type());
    StoredTerm agrees = StoredTerms.expression(sql, table.schema(), column.expression().settings());
    List<Term> terms = IndexDefinition.bind(agrees, table.schema(), table.metadata().properties());
    if (terms.isEmpty()) {
      return Filter.TRUE;
    }
    Term test = terms.get(0);
    // A row on which the expression fails has no right value, and gives null here.
    Term lenient =
        new Term.Expression(
            "agrees with " + column,
            test.name(),
            test.inputs(),
            test.type(),
            inputs -> TermValues.of(test, inputs, 1).vector().flatten());
    return Filter.in(lenient, ValueSet.of(Value.of(false)).withNull(true));
  }
}
