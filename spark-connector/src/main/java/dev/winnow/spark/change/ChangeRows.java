package dev.winnow.spark.change;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.scan.WinnowScan;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** The query of one attempt at a statement: a row for each thing that it does. */
public interface ChangeRows {
  /**
   * The table's columns and the row id, as far as the actions need them; then action and address.
   */
  StructType type();

  /** All that a row may ask for. */
  Set<Action> actions();

  /** Whether the outcome is clear even if one stored row is matched several times. */
  boolean allowsRepeats();

  /** Whether one task can compute and write all rows in next to no time. */
  boolean isTrivial();

  <T> T run(Function<JavaRDD<InternalRow>, T> job);

  /** Every scan of a Winnow table that the rows come from. */
  List<WinnowScan> scans();

  /** Whether the statement would touch a row of a later version from this address up. */
  boolean touchesRowsFrom(long address, TableVersion later);
}
