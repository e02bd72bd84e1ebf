package dev.winnow.spark.catalyst.plan;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.filter.Conditions;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.filter.ValueTest;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.catalyst.parser.SqlTokens;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.whynot.Reason;
import dev.winnow.spark.whynot.TableFilter;
import dev.winnow.spark.whynot.WhyNot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.jspecify.annotations.Nullable;

/** Finds the filters of a query that pruned nothing in one scan, as the user wrote them. */
final class IdleFilters {
  private final WinnowScan scan;
  private final TableVersion table;
  private final Terms terms;
  private final FilterTranslator translator;
  private final WhyNot whyNot;

  /** Is told a catalog through which a path can be named. */
  IdleFilters(WinnowScan scan, Query query, String catalog) {
    this.scan = scan;
    this.table = scan.version();
    Schema schema = RowColumn.addedTo(table.schema());
    this.terms = new Terms(schema);
    this.translator = new FilterTranslator(schema);
    String name =
        scan.tableName().equals(table.location())
            ? SqlText.name(catalog) + "." + SqlText.name(table.location())
            : scan.tableName();
    this.whyNot = new WhyNot(table, SqlText.name(SqlTokens.of(name).name()), name, query);
  }

  /**
   * The reason for each such filter, by its text.
   *
   * @param kept the tests that Spark applies to the scan's rows
   * @param isTyped whether a test for null is the user's, and not one that Spark inferred
   */
  Map<String, Reason> find(List<Expression> kept, Predicate<Expression> isTyped) {
    List<Expression> all = scan.conditions().conjuncts();
    // The two ends of a range are one filter.
    Map<Expression, List<Expression>> bySubject = new LinkedHashMap<>();
    for (Expression test : all) {
      if (!(test instanceof IsNotNull) || isTyped.test(test)) {
        ValueTest comparison = ValueTest.of(test);
        Expression subject = comparison == null ? test : comparison.subject();
        bySubject.computeIfAbsent(subject.canonicalized(), key -> new ArrayList<>()).add(test);
      }
    }
    Map<String, Reason> reasons = new LinkedHashMap<>();
    for (List<Expression> tests : bySubject.values()) {
      Filter filter = translate(tests);
      Reason reason =
          filter.equals(Filter.TRUE)
              ? null
              : whyNot.of(
                  new TableFilter(filter, term -> sqlOf(term, tests), implicitCast(tests)),
                  translate(all.stream().filter(test -> !tests.contains(test)).toList()));
      if (reason != null) {
        reasons.put(new Conditions(tests).describe(), reason);
      }
    }
    addKept(kept, reasons);
    return reasons;
  }

  private static void addKept(List<Expression> kept, Map<String, Reason> reasons) {
    boolean isGuarded = false;
    for (Expression test : kept) {
      // A subquery's value may yet prune, at run time.
      if (SubqueryExpression.hasSubquery(test) || test.references().isEmpty()) {
        continue;
      }
      String cause =
          BuiltIns.isPure(test)
              ? "follows a test that may be there to guard it; write it before that one"
              : (test.deterministic() ? "calls a user-defined function" : "is not deterministic")
                  + "; use deterministic built-in functions, or store the result in a column";
      isGuarded |= !BuiltIns.isPure(test);
      if (isGuarded) {
        reasons.put(
            new Conditions(List.of(test)).describe(),
            new Reason("Spark tests it after the scan, because it " + cause));
      }
    }
  }

  private Filter translate(List<Expression> tests) {
    return Filter.and(
        tests.stream().map(test -> requireNonNull(translator.translate(test))).toList());
  }

  private @Nullable String implicitCast(List<Expression> tests) {
    return tests.stream()
        .flatMap(IdleFilters::nodes)
        .filter(
            node ->
                node instanceof Cast cast
                    && Terms.isPath(cast.child())
                    && cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isEmpty()
                    && Terms.withoutWidening(cast).equals(cast)
                    && tests.stream()
                        .flatMap(IdleFilters::nodes)
                        .anyMatch(test -> compares(test, cast)))
        .map(
            cast ->
                "%s is %s, and is compared as %s"
                    .formatted(
                        Terms.describe(cast.children().head()),
                        cast.children().head().dataType().sql(),
                        cast.dataType().sql()))
        .findFirst()
        .orElse(null);
  }

  private static boolean compares(Expression test, Expression subject) {
    ValueTest comparison = ValueTest.of(test);
    return comparison != null && comparison.subject().equals(subject);
  }

  /** A text for which an index would have the very term, so that the remedy is sure to serve. */
  private @Nullable String sqlOf(Term term, List<Expression> tests) {
    if (term.inputs().stream().anyMatch(column -> RowColumn.of(column) != null)) {
      return null;
    } else if (term instanceof Term.Column column) {
      return SqlText.column(table.schema(), column.fieldId());
    }
    return Stream.concat(
            tests.stream()
                .flatMap(IdleFilters::nodes)
                .filter(node -> term.equals(terms.of(node)))
                .map(node -> unqualified(node).sql()),
            Stream.of(term.name()))
        .filter(sql -> declares(sql, term))
        .findFirst()
        .orElse(null);
  }

  private boolean declares(String sql, Term term) {
    Map<String, String> properties = table.metadata().properties();
    try {
      return IndexDefinition.bind(
              StoredTerms.of(sql, table.schema(), properties), table.schema(), properties)
          .contains(term);
    } catch (Exception notSql) {
      // The optimizer makes expressions that have no spelling.
      return false;
    }
  }

  private static Expression unqualified(Expression node) {
    return node instanceof AttributeReference column
        ? column.withQualifier(Seqs.of(List.of()))
        : node.mapChildren(IdleFilters::unqualified);
  }

  private static Stream<Expression> nodes(Expression root) {
    return asJava(root.map(node -> node)).stream();
  }
}
