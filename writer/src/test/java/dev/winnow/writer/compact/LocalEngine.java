package dev.winnow.writer.compact;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.spill.Workspace;
import java.util.List;
import org.apache.iceberg.DataFile;

/** Runs rewrites in this thread, and then lets a rival act before they are committed. */
public record LocalEngine(Workspace workspace, Runnable rival, long stepBytes)
    implements Compaction.Engine {
  public LocalEngine(Workspace workspace, Runnable rival) {
    this(workspace, rival, Long.MAX_VALUE);
  }

  public LocalEngine(Workspace workspace) {
    this(workspace, () -> {});
  }

  @Override
  public int cores() {
    return 1;
  }

  @Override
  public List<List<DataFile>> runEach(TableVersion table, List<Rewrite> rewrites) {
    List<List<DataFile>> written =
        RewriteInput.whole(table, rewrites).stream().map(input -> write(table, input)).toList();
    rival.run();
    return written;
  }

  @Override
  public List<DataFile> runShared(TableVersion table, Rewrite rewrite) {
    return runEach(table, List.of(rewrite)).get(0);
  }

  private List<DataFile> write(TableVersion table, RewriteInput input) {
    TableWriter writer = new TableWriter(RewriteInput.writePlan(table), workspace);
    try (BatchReader reader = input.open()) {
      RewriteInput.batches(reader).forEachRemaining(writer::write);
    }
    return writer.finish();
  }
}
