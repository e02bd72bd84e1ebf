package dev.winnow.writer.race;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.LocalWorkspace;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.compact.LocalEngine;
import dev.winnow.writer.spill.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A program that appends, and then merges small files, as a write from Spark does. */
final class Appender {
  /** Commit n holds the ids from n times this. */
  static final int ROWS = 4;

  static final String READY = "ready";
  static final String COMMITTED = "committed ";

  private Appender() {}

  /**
   * Takes a location, the number of its first commit, how many to make, and Hadoop's settings. It
   * starts when its input ends.
   */
  public static void main(String[] arguments) throws IOException {
    StoredTable table =
        StoredTable.open(Storage.withSettings(settings(arguments, 3)), arguments[0]);
    // The rows are too few to spill.
    Workspace workspace = new LocalWorkspace(Path.of(""), 1 << 28);
    table.current();
    System.out.println(READY);
    System.in.readAllBytes();
    long first = Long.parseLong(arguments[1]);
    for (long commit = first; commit < first + Integer.parseInt(arguments[2]); commit++) {
      TableVersion start = table.current();
      long[] ids = LongStream.range(commit * ROWS, (commit + 1) * ROWS).toArray();
      TableWriter writer = new TableWriter(WritePlan.of(start), workspace);
      writer.write(new StructVector(ROWS, null, List.of(new LongVector(ROWS, null, ids))));
      new TableCommit(table, start).commit(writer.finish());
      System.out.println(COMMITTED + commit);
      if (start.settings().autoCompact()) {
        new Compaction(table, new LocalEngine(workspace)).mergeSmallFiles();
      }
    }
  }

  /** The arguments from a position on, each of them key=value. */
  static Map<String, String> settings(String[] arguments, int from) {
    return Arrays.stream(arguments, from, arguments.length)
        .map(setting -> setting.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }
}
