package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.write.WinnowWriteBuilder;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A table in a plan that says "overwrite everything", whose write is what the user did say. */
record OverwriteTarget(WinnowTable table, Function<WinnowWriteBuilder, WriteBuilder> overwrite)
    implements SupportsWrite {
  @Override
  public String name() {
    return table.name();
  }

  @Override
  public Column[] columns() {
    return table.columns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return table.capabilities();
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new SupportsTruncate() {
      @Override
      public WriteBuilder truncate() {
        return overwrite.apply((WinnowWriteBuilder) table.newWriteBuilder(info));
      }
    };
  }

  @Override
  public String toString() {
    return name();
  }
}
