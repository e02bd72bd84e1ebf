package dev.winnow.spark.catalyst.change;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.scan.WinnowScanBuilder;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * The version of a table that a statement changes, with each row's address and lineage as columns.
 * No catalog names it, so Spark neither moves it to a newer version nor reads a cached copy.
 */
record Target(String name, TableVersion table) implements SupportsRead {

  /** Stands in for the statement's relation: it has the same attributes, and more. */
  DataSourceV2Relation relationFor(DataSourceV2Relation named) {
    List<AttributeReference> output = new ArrayList<>(asJava(named.output()));
    for (RowColumn column : List.of(RowColumn.ROW_ID, RowColumn.ADDRESS)) {
      String wanted = nameOf(column);
      if (output.stream().noneMatch(present -> present.name().equals(wanted))) {
        output.add(
            new AttributeReference(
                wanted,
                DataTypes.LongType,
                true,
                Metadata.empty(),
                NamedExpression.newExprId(),
                Seqs.of(List.of())));
      }
    }
    return new DataSourceV2Relation(
        this,
        Seqs.of(output),
        Option.empty(),
        Option.empty(),
        CaseInsensitiveStringMap.empty(),
        Option.empty());
  }

  Attribute attribute(RowColumn column, DataSourceV2Relation relation) {
    return relation.output().find(attribute -> attribute.name().equals(nameOf(column))).get();
  }

  private String nameOf(RowColumn column) {
    return column.fieldIn(table.schema()).name();
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(
        SparkTypes.toSpark(
            RowColumn.addedTo(table.schema()).asStruct(), table.metadata().properties()));
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new WinnowScanBuilder(name, table);
  }
}
