package dev.winnow.spark.catalyst.advice;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.writer.history.Demand;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoDir;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.catalyst.util.StringUtils;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.runtime.BoxedUnit;

/**
 * Finds what SQL texts ask of a table, and runs none of them. Spark's analyser itself runs some
 * statements, such as CALL, and alters tables for others. So it gets only the part that reads.
 */
public final class QueryTexts {
  private final SparkSession spark = SparkSession.active();
  private final List<String> name;
  private final TableVersion table;
  private @Nullable SparkSession beside;

  public QueryTexts(String tableName, TableVersion table) {
    this.name = List.of(FieldReference.apply(tableName).fieldNames());
    this.table = table;
  }

  /** The statements of a text, without those that are only comments. */
  public static List<String> statements(String text) {
    return asJava(StringUtils.splitSemiColonWithIndex(text, true)).stream()
        .map(String::strip)
        .filter(statement -> !statement.isEmpty())
        .toList();
  }

  /** What an error says is wrong with a text, in one line. */
  public static String fault(Throwable error) {
    String message = Objects.requireNonNullElse(error.getMessage(), error.toString()).strip();
    return (error instanceof ParseException ? "it does not parse: " : "")
        + message.lines().findFirst().orElse("");
  }

  /** One for each scan of the table. Throws Spark's own error if the text makes no sense. */
  public List<Demand> demands(String statement) throws AnalysisException {
    List<Demand> found;
    try {
      found = demands(statement, spark);
    } catch (AnalysisException e) {
      if (!"TABLE_OR_VIEW_NOT_FOUND".equals(e.getCondition())) {
        throw e;
      }
      return demands(statement, besideTheTable());
    }
    String ownName = name.get(name.size() - 1);
    return found.isEmpty()
            && statement.toLowerCase(Locale.ROOT).contains(ownName.toLowerCase(Locale.ROOT))
        ? orNone(statement)
        : found;
  }

  /** The current namespace may have another table of the same name. */
  private List<Demand> orNone(String statement) {
    try {
      return demands(statement, besideTheTable());
    } catch (Exception e) {
      return List.of();
    }
  }

  /** A copy of the session, whose current namespace is the table's. */
  private SparkSession besideTheTable() {
    if (beside == null) {

      beside = ((org.apache.spark.sql.classic.SparkSession) spark).cloneSession();
      CatalogManager catalogs = beside.sessionState().catalogManager();
      catalogs.setCurrentCatalog(name.get(0));
      if (!name.get(name.size() - 1).contains("/")) {
        catalogs.setCurrentNamespace(name.subList(1, name.size() - 1).toArray(String[]::new));
      }
    }
    return beside;
  }

  private List<Demand> demands(String statement, SparkSession session) throws AnalysisException {
    SparkSession.setActiveSession(session);
    // Else what the analyser makes would name the CALL as the statement that it came from.
    Origin call = CurrentOrigin.get();
    CurrentOrigin.reset();
    try {
      LogicalPlan query = reading(statement, session.sessionState().sqlParser());
      LogicalPlan analyzed =
          session
              .sessionState()
              .analyzer()
              .executeAndCheck(query, new QueryPlanningTracker(Option.empty()));
      // Not the session's own pipeline, in which a cached result would hide the scans.
      LogicalPlan optimized =
          SQLConf.withExistingConf(
              evaluatingNoRows(session),
              () -> session.sessionState().optimizer().execute(analyzed));
      List<Demand> demands = new ArrayList<>();
      optimized.foreachWithSubqueries(
          node -> {
            if (node instanceof DataSourceV2ScanRelation relation
                && relation.scan() instanceof WinnowScan scan
                && scan.version().metadata().uuid().equals(table.metadata().uuid())) {
              demands.add(Demand.of(scan.query(), scan.use()));
            }
            return BoxedUnit.UNIT;
          });
      return demands;
    } finally {
      CurrentOrigin.set(call);
      SparkSession.setActiveSession(spark);
    }
  }

  /** The optimiser itself would call any function on the rows of a VALUES list. */
  private static SQLConf evaluatingNoRows(SparkSession session) {
    SQLConf conf = session.sessionState().conf().clone();
    String key = SQLConf.OPTIMIZER_EXCLUDED_RULES().key();
    conf.setConfString(
        key,
        ConvertToLocalRelation.ruleName()
            + ","
            + conf.optimizerExcludedRules().getOrElse(() -> ""));
    return conf;
  }

  private static LogicalPlan reading(String statement, ParserInterface parser)
      throws ParseException {
    try {
      return parser.parseQuery(statement);
    } catch (ParseException notAQuery) {
      return reading(parser.parsePlan(statement));
    }
  }

  /** The query with which a statement finds its rows. */
  private static LogicalPlan reading(LogicalPlan statement) {
    if (statement instanceof UnresolvedWith with) {
      return with.copy(reading(with.child()), with.cteRelations(), with.allowRecursion());
    } else if (statement instanceof InsertIntoStatement insert) {
      return insert.query();
    } else if (statement instanceof V2WriteCommand write) {
      return write.query();
    } else if (statement instanceof V2CreateTableAsSelectPlan create) {
      return create.query();
    } else if (statement instanceof InsertIntoDir insert) {
      return insert.child();
    } else if (statement instanceof DeleteFromTable delete) {
      Expression nothing = new UnresolvedAlias(Literal.TrueLiteral(), Option.empty());
      return new Project(
          Seqs.of(List.of((NamedExpression) nothing)),
          new Filter(delete.condition(), delete.table()));
    } else if (statement instanceof UpdateTable update) {
      return update.condition().isEmpty()
          ? update.table()
          : new Filter(update.condition().get(), update.table());
    } else if (statement instanceof MergeIntoTable merge) {
      return new Join(
          merge.targetTable(),
          merge.sourceTable(),
          Inner$.MODULE$,
          Option.apply(merge.mergeCondition()),
          JoinHint.NONE());
    }
    throw new IllegalArgumentException(
        "it is not a query, INSERT, CREATE TABLE AS SELECT, DELETE, UPDATE or MERGE");
  }
}
