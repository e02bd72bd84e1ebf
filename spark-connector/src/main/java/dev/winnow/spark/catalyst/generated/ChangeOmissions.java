package dev.winnow.spark.catalyst.generated;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Takes out of an UPDATE or MERGE the assignments to generated columns that only ask for them to be
 * computed: those of DEFAULT, and those that a star would make from a source without the column.
 */
final class ChangeOmissions {
  private final List<String> columns;
  private final List<String> generated;
  private final UnaryOperator<LogicalPlan> analyzer;

  ChangeOmissions(TableVersion table, UnaryOperator<LogicalPlan> analyzer) {
    this.columns = List.of(SparkTypes.toSpark(table).fieldNames());
    this.generated = Formula.allOf(table).stream().map(Formula::name).toList();
    this.analyzer = analyzer;
  }

  LogicalPlan rewrite(LogicalPlan statement) {
    if (statement instanceof UpdateTable update) {
      return new UpdateTable(
          update.table(), withoutDefaults(update.assignments()), update.condition());
    }
    MergeIntoTable merge = (MergeIntoTable) statement;
    List<String> starred = starred(merge);
    // A name of its own tells the source's column from the target's, whatever their aliases are.
    List<NamedExpression> copies = new ArrayList<>(List.of(new UnresolvedStar(Option.empty())));
    List<Assignment> star = new ArrayList<>();
    for (String column : starred) {
      String copy = "source " + column;
      copies.add(Aliases.of(UnresolvedAttribute.quoted(column), copy));
      star.add(
          new Assignment(UnresolvedAttribute.quoted(column), UnresolvedAttribute.quoted(copy)));
    }
    return new MergeIntoTable(
        merge.targetTable(),
        star.isEmpty() ? merge.sourceTable() : new Project(Seqs.of(copies), merge.sourceTable()),
        merge.mergeCondition(),
        rewrite(merge.matchedActions(), star),
        rewrite(merge.notMatchedActions(), star),
        rewrite(merge.notMatchedBySourceActions(), star),
        merge.withSchemaEvolution());
  }

  /** The columns that a star assigns to, or none if Spark can be left to expand it. */
  private List<String> starred(MergeIntoTable merge) {
    boolean hasStar =
        merge.matchedActions().exists(action -> action instanceof UpdateStarAction)
            || merge.notMatchedActions().exists(action -> action instanceof InsertStarAction);
    // With schema evolution, a star stands for the source's columns.
    LogicalPlan source =
        hasStar && !merge.withSchemaEvolution() ? analyzer.apply(merge.sourceTable()) : null;
    if (source == null || !source.resolved()) {
      return List.of();
    }
    List<String> given = List.of(source.schema().fieldNames());
    List<String> assigned =
        columns.stream()
            .filter(name -> !generated.contains(name) || Omission.has(given, name))
            .toList();
    return assigned.equals(columns) ? List.of() : assigned;
  }

  private Seq<MergeAction> rewrite(Seq<MergeAction> actions, List<Assignment> star) {
    return Seqs.of(asJava(actions).stream().map(action -> rewrite(action, star)).toList());
  }

  private MergeAction rewrite(MergeAction action, List<Assignment> star) {
    if (action instanceof UpdateAction update) {
      return new UpdateAction(
          update.condition(), withoutDefaults(update.assignments()), update.fromStar());
    } else if (action instanceof InsertAction insert) {
      return new InsertAction(insert.condition(), withoutDefaults(insert.assignments()));
    } else if (action instanceof UpdateStarAction && !star.isEmpty()) {
      return new UpdateAction(action.condition(), Seqs.of(star), true);
    }
    return action instanceof InsertStarAction && !star.isEmpty()
        ? new InsertAction(action.condition(), Seqs.of(star))
        : action;
  }

  private Seq<Assignment> withoutDefaults(Seq<Assignment> assignments) {
    return Seqs.of(
        asJava(assignments).stream()
            .filter(set -> !(Omission.isDefault(set.value()) && namesGenerated(set.key())))
            .toList());
  }

  /** A field of a struct may have the name of a generated column. */
  private boolean namesGenerated(Expression key) {
    return key instanceof UnresolvedAttribute name
        && Omission.has(generated, name.nameParts().last())
        && (name.nameParts().size() == 1 || !Omission.has(columns, name.nameParts().head()));
  }
}
