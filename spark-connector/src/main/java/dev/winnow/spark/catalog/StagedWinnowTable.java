package dev.winnow.spark.catalog;

import dev.winnow.format.table.DraftTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.table.FrameWriter;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.write.WinnowWriteBuilder;
import dev.winnow.writer.commit.TableCommit;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.V1Write;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.sources.InsertableRelation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table that is being created or replaced, which nobody sees until its rows are all written. Its
 * draft starts only with the write, because the layout may arrive among the write's options.
 */
public final class StagedWinnowTable implements StagedTable, SupportsWrite {

  private final String name;
  private final Place place;
  private final TableDeclaration declaration;
  private final @Nullable TableVersion replaced;
  private final Runnable register;
  private @Nullable DraftTable draft;
  private boolean keepsTable;

  /**
   * Checks the declaration, and touches no file.
   *
   * @param register gives the table its name once it is published
   */
  public StagedWinnowTable(
      String name,
      Place place,
      TableDeclaration declaration,
      @Nullable TableVersion replaced,
      Runnable register) {
    declaration.define(0);
    this.name = name;
    this.place = place;
    this.declaration = declaration;
    this.replaced = replaced;
    this.register = register;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(declaration.columns());
  }

  @Override
  public Set<TableCapability> capabilities() {
    return WinnowTable.CAPABILITIES;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    TableDeclaration declared = declaration.withOptions(info.options().asCaseSensitiveMap());
    if (replaced != null && SaveOptions.keepsTable(replaced, declared, info.options())) {
      keepsTable = true;
      return new Overwrite(new WinnowTable(name, place, replaced), declared, info.options());
    }
    DraftTable table =
        start(
            replaced != null && SaveOptions.overwritesSchema(replaced, info.options())
                ? declared.inheriting(replaced)
                : declared);
    return new WinnowWriteBuilder(table, table.current(), info);
  }

  @Override
  public void commitStagedChanges() {
    if (!keepsTable) {
      DraftTable table = start(declaration);
      if (replaced != null && table.current().snapshot() == null) {
        // Without a snapshot, time travel to any later moment would find the old rows.
        new TableCommit(table, table.current()).commit(List.of());
      }
      table.publish();
    }
    register.run();
  }

  @Override
  public void abortStagedChanges() {
    if (draft != null) {
      draft.discard();
    }
  }

  private DraftTable start(TableDeclaration declared) {
    if (draft == null) {
      draft =
          replaced == null
              ? place.table().draftCreation(declared.define(0))
              : place
                  .table()
                  .draftReplacement(replaced, declared.define(replaced.metadata().lastColumnId()));
    }
    return draft;
  }

  /** Sends the rows to the table that is there, where they are matched to its columns by name. */
  private record Overwrite(
      WinnowTable table, TableDeclaration declared, CaseInsensitiveStringMap options)
      implements SupportsTruncate, V1Write {
    @Override
    public WriteBuilder truncate() {
      return this;
    }

    @Override
    public Write build() {
      return this;
    }

    @Override
    public InsertableRelation toInsertableRelation() {
      return (rows, overwrite) -> FrameWriter.write(rows, table, declared, options, true);
    }
  }
}
