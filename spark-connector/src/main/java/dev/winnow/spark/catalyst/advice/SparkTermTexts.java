package dev.winnow.spark.catalyst.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.filter.ExpressionText;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.writer.history.TermTexts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SQL of a table's expressions. It counts only if an index on it would hold the same term. */
public final class SparkTermTexts implements TermTexts {
  private final TableVersion table;
  private final Map<Term, Optional<String>> texts = new HashMap<>();
  private final Set<Term> parsed = new HashSet<>();

  public SparkTermTexts(TableVersion table) {
    this.table = table;
  }

  @Override
  public boolean canIndex(Term.Expression expression) {
    return text(expression).isPresent();
  }

  @Override
  public boolean hasConstants(Term.Expression expression) {
    return !parsed.contains(expression) && ExpressionText.withoutConstants(expression) == null;
  }

  @Override
  public @Nullable Term parse(String sql, List<Integer> fieldIds) {
    String named = named(sql, fieldIds);
    Term term = bind(named);
    if (term != null) {
      texts.put(term, Optional.of(named));
      parsed.add(term);
    }
    return term;
  }

  /** A column, or an expression that can be indexed, as a statement must spell it. */
  public String sql(Term term) {
    return term instanceof Term.Expression expression
        ? text(expression).orElseThrow()
        : column(term.inputs().get(0).fieldId());
  }

  public String column(int fieldId) {
    return StoredTerms.sql(StoredTerm.column(fieldId), table.schema());
  }

  private Optional<String> text(Term.Expression expression) {
    List<Integer> fieldIds = expression.inputs().stream().map(Term.Column::fieldId).toList();
    Predicate<String> holdsIt = sql -> expression.equals(bind(sql));
    return texts.computeIfAbsent(
        expression,
        unused ->
            Stream.concat(
                    Stream.ofNullable(ExpressionText.of(expression))
                        .map(sql -> named(sql, fieldIds)),
                    Stream.ofNullable(ExpressionText.asTyped(expression)))
                .filter(holdsIt)
                .findFirst()
                .or(() -> TypedCalls.of(expression).filter(holdsIt).findFirst()));
  }

  private String named(String sql, List<Integer> fieldIds) {
    return StoredTerms.sql(new StoredTerm(fieldIds, sql, Map.of(), false), table.schema());
  }

  /** Null for what Spark prints but cannot read, such as a call that its optimiser put in. */
  private @Nullable Term bind(String sql) {
    Map<String, String> properties = table.metadata().properties();
    try {
      StoredTerm stored = StoredTerms.of(sql, table.schema(), properties);
      List<Term> terms = IndexDefinition.bind(stored, table.schema(), properties);
      return terms.size() == 1 ? terms.get(0) : null;
    } catch (Exception e) {
      return null;
    }
  }
}
