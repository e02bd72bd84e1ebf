package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.ddl.CreateStatement;
import dev.winnow.spark.ddl.SqlText;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** CREATE TABLE ... LIKE, which Spark has only for tables of its own catalog and formats. */
final class CreateTableLike implements Syntax {
  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    if (!statement.accept("CREATE", "TABLE")) {
      return null;
    }
    boolean ifNotExists = statement.accept("IF", "NOT", "EXISTS");
    List<String> target = statement.dottedName();
    List<String> source = statement.accept("LIKE") ? statement.dottedName() : List.of();
    if (target.isEmpty()
        || source.isEmpty()
        || !(spark.apply("CREATE TABLE t LIKE s " + statement.text())
            instanceof CreateTableLikeCommand clauses)) {
      return null;
    }
    TableName name = TableName.of(target);
    String sourceName = SqlText.path(source);
    boolean isView = SparkSession.active().sessionState().catalog().isTempView(Seqs.of(source));
    Table model = isView ? null : TableName.of(source).find();
    String inherited = model instanceof WinnowTable ? WinnowTable.PROVIDER : null;
    if (!name.becomesWinnow(
        clauses.provider().isDefined() ? clauses.provider().get() : inherited)) {
      if (model instanceof WinnowTable) {
        // Spark would copy its own catalog's entry, which follows no change of the columns.
        throw new IllegalArgumentException(
            "LIKE copies a Winnow table only as a Winnow table; for another format use CREATE TABLE ... AS SELECT * FROM %s LIMIT 0"
                .formatted(sourceName));
      }
      return null;
    }
    CreateStatement create =
        model instanceof WinnowTable table
            ? CreateStatement.of(table.readVersion())
            : CreateStatement.of(
                SparkSession.active().table(sourceName).schema(),
                model == null ? List.of() : List.of(model.partitioning()));
    var location = clauses.fileFormat().locationUri();
    String text =
        create
            .overriding(CollectionConverters.asJava(clauses.properties()))
            .text(
                (ifNotExists ? "IF NOT EXISTS " : "") + name,
                location.isEmpty() ? null : CatalogUtils.URIToString(location.get()));
    return spark.apply(
        Objects.requireNonNullElse(CreateTableClauses.rewrite(SqlTokens.of(text)), text));
  }
}
