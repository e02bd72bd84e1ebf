package dev.winnow.spark.procedure;

import dev.winnow.spark.advice.Recommendation;
import dev.winnow.spark.advice.Recommender;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.metadata.Rows;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;

/** Proposes a layout and indexes for a table's queries, as statements to run in order. */
final class RecommendDdl extends SimpleProcedure {
  RecommendDdl(TableCatalog catalog) {
    super(
        catalog,
        "recommend_ddl",
        "Proposes keys and indexes for the given queries, or for those in the table's history",
        "statement STRING, reason STRING, rows_before BIGINT, rows_after BIGINT",
        TABLE,
        optional("queries", DataTypes.createArrayType(DataTypes.StringType), "NULL"));
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    Recommender recommender = new Recommender(table.name(), table.stored().current());
    ArrayData given = arguments.isNullAt(1) ? null : arguments.getArray(1);
    List<Recommendation> all =
        given == null || given.numElements() == 0
            ? recommender.forHistory()
            : recommender.forQueries(
                IntStream.range(0, given.numElements())
                    .mapToObj(i -> given.isNullAt(i) ? "" : given.getUTF8String(i).toString())
                    .toList());
    return all.stream().map(RecommendDdl::row).toList();
  }

  private static InternalRow row(Recommendation each) {
    return Rows.row(each.statement(), each.reason(), each.rowsBefore(), each.rowsAfter());
  }
}
