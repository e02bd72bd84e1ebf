package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.reader.EvenSpread;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.join.Plans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Has a table's scan aggregate its rows by the columns that joins and groups need, where that
 * leaves far fewer rows to join. The query's own aggregate then merges those results.
 */
public final class EarlyAggregates extends Rule<LogicalPlan> {
  public static final EarlyAggregates INSTANCE = new EarlyAggregates();

  private static final TreeNodeTag<Boolean> IS_EARLY = new TreeNodeTag<>("winnow.isEarly");

  /** Shuffling and merging a partial result costs about as much as joining half this many rows. */
  private static final int MIN_ROWS_A_RESULT = 16;

  /** With more, a task's groups would overflow their table, and come out several times. */
  private static final int MAX_GROUPS = 500_000;

  private EarlyAggregates() {}

  /** Whether this rule made the node, and not the query's author. */
  public static boolean made(LogicalPlan node) {
    return node.getTagValue(IS_EARLY).isDefined();
  }

  /** Spark's partition pruning needs each side of a join to stay as it has copied it. */
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.isStreaming() || plan.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY())
        ? plan
        : rewritten(plan);
  }

  private static LogicalPlan rewritten(LogicalPlan node) {
    if (!node.containsPattern(TreePattern.AGGREGATE())
        || !node.containsPattern(TreePattern.JOIN())) {
      return node;
    }
    LogicalPlan below = node.mapChildren(EarlyAggregates::rewritten);
    if (below instanceof Aggregate aggregate
        && calls(aggregate).stream().allMatch(BuiltIns::isPureAggregate)
        && aggregate.deterministic()) {
      List<Route> largestFirst =
          routes(aggregate.child(), List.of()).stream()
              .sorted(Comparator.comparingLong(Route::rows).reversed())
              .toList();
      for (Route route : largestFirst) {
        Aggregate split = split(aggregate, route);
        if (split != null) {
          return split;
        }
      }
    }
    return below;
  }

  /** An operator on the way down to a table, and which of its children lies on that way. */
  private record Turn(LogicalPlan operator, int side) {}

  /** The way from an aggregate to one side of a join that is a scan, at most projected. */
  private record Route(List<Turn> turns, LogicalPlan table, ScanInput input) {
    Expression inline(Expression expression) {
      return Aliases.inline(
          expression,
          turns.stream()
              .map(Turn::operator)
              .filter(Project.class::isInstance)
              .map(Project.class::cast)
              .toList());
    }

    long rows() {
      return input.scan().plan().estimates().rows();
    }
  }

  private static List<Route> routes(LogicalPlan node, List<Turn> above) {
    ScanInput input = ScanInput.from(node);
    if (input != null) {
      boolean isJoined = above.stream().anyMatch(turn -> turn.operator() instanceof Join);
      return isJoined ? List.of(new Route(above, node, input)) : List.of();
    }
    List<Route> routes = new ArrayList<>();
    int sides = transparentSides(node);
    for (int side = 0; side < sides; side++) {
      List<Turn> turns = Stream.concat(above.stream(), Stream.of(new Turn(node, side))).toList();
      routes.addAll(routes(node.children().apply(side), turns));
    }
    return routes;
  }

  /** How many of a node's children, from the left, have all their equal rows treated alike. */
  private static int transparentSides(LogicalPlan node) {
    if (!node.expressions().forall(BuiltIns::isPure)) {
      return 0;
    } else if (node instanceof Join join && join.hint().isEmpty()) {
      // The join of a scalar subquery fails if the right side repeats a key.
      return Plans.onlyTestsLeft(join.joinType()) || join.joinType() == LeftSingle$.MODULE$ ? 1 : 2;
    }
    return node instanceof Project || node instanceof Filter ? 1 : 0;
  }

  private static List<AggregateExpression> calls(Aggregate aggregate) {
    return asJava(aggregate.expressions()).stream()
        .flatMap(result -> asJava(result.map(part -> part)).stream())
        .filter(AggregateExpression.class::isInstance)
        .map(AggregateExpression.class::cast)
        .toList();
  }

  private static @Nullable Aggregate split(Aggregate aggregate, Route route) {
    SplitCalls calls = new SplitCalls(route.input());
    Map<Expression, Expression> merges = new HashMap<>();
    for (AggregateExpression call : calls(aggregate)) {
      AggregateExpression own = (AggregateExpression) route.inline(call);
      AttributeSet used = own.references();
      // A column that only names a constant is still null where an outer join fills it.
      boolean isOwn =
          used.isEmpty() ? call.references().isEmpty() : used.subsetOf(route.table().outputSet());
      Expression merge = isOwn ? calls.merge(own) : null;
      if (merge != null) {
        merges.put(call, merge);
      } else if (!SplitCalls.ignoresRepeats(call)) {
        return null;
      }
    }
    Aggregate merging =
        (Aggregate) aggregate.mapExpressions(result -> SplitCalls.replace(result, merges));
    LogicalPlan input = rebuilt(route, 0, merging.references(), calls.partials());
    return input == null ? null : (Aggregate) merging.withNewChildren(Seqs.of(List.of(input)));
  }

  /** The route from one turn on, giving the needed columns and the partial results. */
  private static @Nullable LogicalPlan rebuilt(
      Route route, int at, AttributeSet needed, List<Alias> partials) {
    if (at == route.turns().size()) {
      return early(route, needed, partials);
    }
    Turn turn = route.turns().get(at);
    if (turn.operator() instanceof Project project) {
      List<NamedExpression> columns = new ArrayList<>(asJava(project.projectList()));
      columns.removeIf(column -> !needed.contains(column));
      partials.forEach(partial -> columns.add(partial.toAttribute().withNullability(true)));
      AttributeSet used = new Project(Seqs.of(columns), project.child()).references();
      LogicalPlan child = rebuilt(route, at + 1, used, partials);
      return child == null ? null : new Project(Seqs.of(columns), child);
    }
    LogicalPlan child =
        rebuilt(route, at + 1, needed.$plus$plus(turn.operator().references()), partials);
    if (child == null) {
      return null;
    }
    List<LogicalPlan> children = new ArrayList<>(asJava(turn.operator().children()));
    children.set(turn.side(), child);
    return turn.operator().withNewChildren(Seqs.of(children));
  }

  private static @Nullable Aggregate early(Route route, AttributeSet needed, List<Alias> partials) {
    List<Attribute> keys =
        asJava(route.table().output()).stream().filter(needed::contains).toList();
    if (keys.isEmpty() || !keys.stream().allMatch(key -> isExactKey(route.input().inline(key)))) {
      return null;
    }
    List<NamedExpression> results = new ArrayList<>(keys);
    results.addAll(partials);
    Aggregate early =
        new Aggregate(
            Seqs.of(List.<Expression>copyOf(keys)),
            Seqs.of(results),
            route.table(),
            Option.empty());
    early.setTagValue(IS_EARLY, true);
    return keepsBroadcast(early) && isWorthwhile(early) ? early : null;
  }

  /** Grouping takes -0.0 for 0.0, which the rest of the query may tell apart. */
  private static boolean isExactKey(Expression key) {
    return Terms.isPath(key)
        && !(key.dataType() instanceof FloatType || key.dataType() instanceof DoubleType);
  }

  /** Spark expects as many groups as rows, so wider results could make it shuffle both sides. */
  private static boolean keepsBroadcast(Aggregate early) {
    return !canBroadcast(early.child()) || canBroadcast(early);
  }

  private static boolean canBroadcast(LogicalPlan side) {
    return side.stats().sizeInBytes().doubleValue() <= SQLConf.get().autoBroadcastJoinThreshold();
  }

  private static boolean isWorthwhile(Aggregate early) {
    AggregatePhases phases = AggregatePhases.of(early);
    WinnowScanExec scan = phases == null ? null : phases.pushedDown();
    if (scan == null) {
      return false;
    }
    EvenSpread guess = new EvenSpread(scan.source().scan().plan(), Map.of());
    return guess.results(1) <= MAX_GROUPS
        && guess.results(ScanStrategy.session().leafNodeDefaultParallelism()) * MIN_ROWS_A_RESULT
            < guess.rows();
  }
}
