package dev.winnow.spark.catalyst.change;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.change.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A resolved DELETE, UPDATE or MERGE, in one form.
 *
 * @param source absent but for a MERGE
 * @param condition the WHERE, or the ON
 */
record Statement(
    DataSourceV2Relation target,
    @Nullable LogicalPlan source,
    Expression condition,
    List<Clause> clauses) {

  /** The Winnow table that one of Spark's three commands changes, or else null. */
  static @Nullable DataSourceV2Relation targetOf(LogicalPlan command) {
    LogicalPlan target = command.children().head();
    // A view that adds nothing is how SQL names a DataFrame that was loaded from a path.
    while (target instanceof SubqueryAlias || target instanceof View) {
      target = target.children().head();
    }
    return target instanceof DataSourceV2Relation relation
            && relation.table() instanceof WinnowTable
        ? relation
        : null;
  }

  static Statement of(LogicalPlan command) {
    DataSourceV2Relation target = requireNonNull(targetOf(command));

    Expression always = Literal.TrueLiteral();
    if (command instanceof DeleteFromTable delete) {
      return new Statement(
          target,
          null,
          delete.condition(),
          List.of(new Clause(Clause.Match.BOTH, always, Action.DELETE, List.of())));
    } else if (command instanceof UpdateTable update) {
      List<Expression> values = Assignments.ofUpdate(target, update.assignments(), false, false);
      return new Statement(
          target,
          null,
          orTrue(update.condition()),
          List.of(new Clause(Clause.Match.BOTH, always, Action.UPDATE, values)));
    }
    MergeIntoTable merge = (MergeIntoTable) command;
    boolean fillsStructs = SQLConf.get().coerceMergeNestedTypes();
    List<Clause> clauses = new ArrayList<>();
    BiConsumer<Clause.Match, Seq<MergeAction>> add =
        (match, actions) ->
            asJava(actions)
                .forEach(action -> clauses.add(clause(match, action, target, fillsStructs)));
    add.accept(Clause.Match.BOTH, merge.matchedActions());
    add.accept(Clause.Match.SOURCE_ONLY, merge.notMatchedActions());
    add.accept(Clause.Match.TARGET_ONLY, merge.notMatchedBySourceActions());
    return new Statement(target, merge.sourceTable(), merge.mergeCondition(), clauses);
  }

  /** A task that is run again must find the same rows. */
  Statement {
    Stream.concat(Stream.of(condition), clauses.stream().map(Clause::condition))
        .filter(test -> !test.deterministic())
        .findFirst()
        .ifPresent(
            test -> {
              throw new IllegalArgumentException(
                  "The condition %s is not deterministic; choose rows by a hash of a column, or compute it in the source of a MERGE"
                      .formatted(Terms.describe(test)));
            });
  }

  private static Clause clause(
      Clause.Match match, MergeAction action, DataSourceV2Relation target, boolean fillsStructs) {
    Expression condition = orTrue(action.condition());
    if (action instanceof UpdateAction update) {
      return new Clause(
          match,
          condition,
          Action.UPDATE,
          Assignments.ofUpdate(target, update.assignments(), update.fromStar(), fillsStructs));
    } else if (action instanceof InsertAction insert) {
      return new Clause(
          match,
          condition,
          Action.INSERT,
          Assignments.ofInsert(target, insert.assignments(), fillsStructs));
    }
    return new Clause(match, condition, Action.DELETE, List.of());
  }

  private static Expression orTrue(Option<Expression> condition) {
    return condition.isDefined() ? condition.get() : Literal.TrueLiteral();
  }

  WinnowTable table() {
    return (WinnowTable) target.table();
  }

  List<Clause> clauses(Clause.Match match) {
    return clauses.stream().filter(clause -> clause.match() == match).toList();
  }

  Set<Action> actions() {
    return clauses.stream().map(Clause::action).collect(Collectors.toSet());
  }

  /** As in Spark, several source rows may match one row only if each would do the same to it. */
  boolean allowsRepeats() {
    return clauses(Clause.Match.BOTH).stream()
        .allMatch(
            clause ->
                clause.action() == Action.DELETE
                    && clause.condition().equals(Literal.TrueLiteral()));
  }
}
