package dev.winnow.spark.catalyst.change;

import static dev.winnow.spark.catalyst.change.Expressions.any;
import static dev.winnow.spark.catalyst.change.Expressions.extended;
import static dev.winnow.spark.catalyst.change.Expressions.firstOf;
import static dev.winnow.spark.catalyst.change.Expressions.number;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.change.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/** Builds the plan of a statement's {@link ChangeRows}. */
final class ChangePlanner {
  private final Statement statement;
  private final DataSourceV2Relation relation;
  private final Attribute rowId;
  private final Attribute address;

  ChangePlanner(Statement statement, TableVersion version) {
    Target target = new Target(statement.table().name(), version);
    this.statement = statement;
    this.relation = target.relationFor(statement.target());
    this.rowId = target.attribute(RowColumn.ROW_ID, relation);
    this.address = target.attribute(RowColumn.ADDRESS, relation);
  }

  LogicalPlan plan() {
    LogicalPlan source = statement.source();
    if (source != null) {
      return merged(source);
    }
    Clause only = statement.clauses().get(0);
    return rows(
        newRow(only), number(only.action().code()), new Filter(statement.condition(), relation));
  }

  /**
   * The source is on the left. The last column on the right marks rows that matter without a match.
   */
  private LogicalPlan merged(LogicalPlan source) {
    Alias hasSource = Aliases.of(Literal.TrueLiteral(), "has_source");
    Alias mattersAlone =
        Aliases.of(
            any(statement.clauses(Clause.Match.TARGET_ONLY).stream().map(Clause::condition)),
            "matters_alone");
    Join join =
        new Join(
            extended(source, hasSource),
            extended(relation, mattersAlone),
            joinType(),
            Option.apply(statement.condition()),
            JoinHint.NONE());
    Function<Clause.Match, Expression> has =
        match ->
            switch (match) {
              case BOTH ->
                  new And(
                      new IsNotNull(hasSource.toAttribute().withNullability(true)),
                      new IsNotNull(address));
              case SOURCE_ONLY -> new IsNull(address);
              case TARGET_ONLY -> new IsNull(hasSource.toAttribute().withNullability(true));
            };
    List<Clause> clauses = statement.clauses();
    Alias chosen =
        Aliases.of(
            firstOf(
                IntStream.range(0, clauses.size())
                    .mapToObj(
                        i ->
                            new Tuple2<Expression, Expression>(
                                new And(
                                    has.apply(clauses.get(i).match()), clauses.get(i).condition()),
                                number(i)))
                    .toList()),
            "clause");
    Expression unchosen =
        new If(
            has.apply(Clause.Match.BOTH), number(Action.KEEP.code()), number(Action.NONE.code()));
    Expression action =
        new Coalesce(
            Seqs.of(List.of(byClause(chosen, clause -> number(clause.action().code())), unchosen)));
    int width = clauses.stream().mapToInt(clause -> newRow(clause).size()).max().orElse(0);
    List<Expression> values =
        IntStream.range(0, width)
            .mapToObj(i -> byClause(chosen, clause -> valueOf(clause, i)))
            .toList();
    return rows(values, action, extended(join, chosen));
  }

  private JoinType joinType() {
    boolean keepsSource = !statement.clauses(Clause.Match.SOURCE_ONLY).isEmpty();
    if (statement.clauses(Clause.Match.TARGET_ONLY).isEmpty()) {
      return keepsSource ? LeftOuter$.MODULE$ : Inner$.MODULE$;
    }
    return keepsSource ? FullOuter$.MODULE$ : RightOuter$.MODULE$;
  }

  /** Computes only the chosen clause's value, since that of another may fail for this row. */
  private Expression byClause(Alias chosen, Function<Clause, @Nullable Expression> values) {
    List<Tuple2<Expression, Expression>> branches = new ArrayList<>();
    for (int i = 0; i < statement.clauses().size(); i++) {
      Expression value = values.apply(statement.clauses().get(i));
      if (value != null) {
        branches.add(new Tuple2<>(new EqualTo(chosen.toAttribute(), number(i)), value));
      }
    }
    return firstOf(branches);
  }

  private @Nullable Expression valueOf(Clause clause, int column) {
    int count = clause.values().size();
    if (column < count) {
      return clause.values().get(column);
    }
    return clause.action() == Action.UPDATE ? rowId : null;
  }

  /** An updated row keeps its id, and inherits a new sequence number. */
  private List<Expression> newRow(Clause clause) {
    return IntStream.rangeClosed(0, clause.values().size())
        .mapToObj(column -> valueOf(clause, column))
        .flatMap(Stream::ofNullable)
        .toList();
  }

  private LogicalPlan rows(List<Expression> values, Expression action, LogicalPlan input) {
    List<NamedExpression> columns = new ArrayList<>();
    values.forEach(value -> columns.add(Aliases.of(value, "value" + columns.size())));
    Alias code = Aliases.of(action, "action");
    columns.add(code);
    columns.add(address);
    Project rows = new Project(Seqs.of(columns), input);
    Expression addsRow =
        any(
            statement.actions().stream()
                .filter(Action::addsRow)
                .sorted()
                .map(each -> new EqualTo(code.toAttribute(), number(each.code()))));
    return values.isEmpty() ? rows : Assignments.withGenerated(statement.target(), rows, addsRow);
  }
}
