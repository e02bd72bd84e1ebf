package dev.winnow.spark.procedure;

import dev.winnow.spark.advice.Recommendation;
import dev.winnow.spark.advice.Recommender;
import dev.winnow.spark.catalog.WinnowTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Proposes a layout and indexes for a table's queries, as statements to run in order. */
final class RecommendDdl extends SimpleProcedure {
  private final TableCatalog catalog;

  RecommendDdl(TableCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public String name() {
    return "recommend_ddl";
  }

  @Override
  public String description() {
    return "Proposes keys and indexes for the given queries, or for those in the table's history";
  }

  @Override
  public ProcedureParameter[] parameters() {
    return new ProcedureParameter[] {
      ProcedureParameter.in("table", DataTypes.StringType).build(),
      ProcedureParameter.in("queries", DataTypes.createArrayType(DataTypes.StringType))
          .defaultValue("NULL")
          .build()
    };
  }

  @Override
  protected StructType output() {
    return StructType.fromDDL(
        "statement STRING, reason STRING, rows_before BIGINT, rows_after BIGINT");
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
    return new GenericInternalRow(
        new @Nullable Object[] {
          UTF8String.fromString(each.statement()),
          UTF8String.fromString(each.reason()),
          each.rowsBefore(),
          each.rowsAfter()
        });
  }
}
