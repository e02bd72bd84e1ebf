package dev.winnow.spark.catalyst.stream;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.PlanNode;
import dev.winnow.spark.catalyst.table.FrameWriter;
import dev.winnow.spark.ddl.TableDeclaration;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.sources.WriteToMicroBatchDataSource;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Writes one micro-batch to a catalog's table. */
public final class SinkExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final SparkPlan child;

  /** Public because Spark copies operators by reflection. */
  public SinkExec(SparkPlan child) {
    this.child = child;
  }

  @Override
  public InternalRow[] executeCollect() {
    // Only the batch's logical plan still has the output mode and the options.
    long execution =
        Long.parseLong(sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()));
    var write = (WriteToMicroBatchDataSource) SQLExecution.getQueryExecution(execution).logical();
    WinnowTable table = ((WinnowTable) write.table()).latest();
    TableDeclaration unchanged = new TableDeclaration(new StructType(), List.of(), Map.of());
    new MicroBatch(
            write.queryId(),
            (Long) write.batchId().get(),
            write.outputMode(),
            CollectionConverters.asJava(write.writeOptions()))
        .write(
            child.execute(),
            write.query().schema(),
            table.readVersion(),
            (rows, overwrites, options) ->
                FrameWriter.write(rows, table, unchanged, options, overwrites));
    session().catalog().refreshTable(table.name());
    return new InternalRow[0];
  }

  @Override
  public RDD<InternalRow> doExecute() {
    executeCollect();
    return sparkContext().emptyRDD(ClassTag.apply(InternalRow.class));
  }

  @Override
  public Seq<Attribute> output() {
    return Seqs.of(List.of());
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new SinkExec(plans.head());
  }

  @Override
  public String nodeName() {
    return "WinnowStreamWrite";
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child);
  }

  @Override
  protected List<String> details() {
    return List.of();
  }
}
