package dev.winnow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What it cost an engine to store tables, in this run or in an earlier one. */
record Load(double seconds, long bytes, boolean earlier) {

  /** Loads the table, unless the same one is there from an earlier run and may be reused. */
  static Load of(Engine engine, Table table, Source source, boolean reuse) throws IOException {
    SparkSession.setActiveSession(engine.spark());
    Path location = engine.location(table);
    new Backup(location).restore();
    Path receipt = location.resolveSibling("." + table.name() + ".loaded");
    String recipe = "\n" + table + "\n" + engine.definition(table);
    if (reuse && Files.exists(receipt) && Files.readString(receipt).endsWith(recipe)) {
      engine.attach(table);
      return new Load(
          Double.parseDouble(Files.readAllLines(receipt).get(0)), size(engine, location), true);
    }

    Files.deleteIfExists(receipt);
    files(engine).delete(new org.apache.hadoop.fs.Path(location.toString()), true);
    Files.createDirectories(receipt.getParent());
    List<Dataset<Row>> batches = new ArrayList<>();
    for (int batch = 0; batch < table.batches(); batch++) {
      batches.add(source.batch(engine.spark(), table, batch));
    }
    engine.create(table);
    long start = System.nanoTime();
    batches.forEach(batch -> engine.append(table, batch));
    double seconds = (System.nanoTime() - start) / 1e9;
    Files.writeString(receipt, seconds + recipe);
    return new Load(seconds, size(engine, location), false);
  }

  Load plus(Load other) {
    return new Load(seconds + other.seconds, bytes + other.bytes, earlier || other.earlier);
  }

  private static FileSystem files(Engine engine) throws IOException {
    return FileSystem.get(engine.spark().sparkContext().hadoopConfiguration());
  }

  /** Hadoop leaves out the .crc files that it adds on a local disk. */
  private static long size(Engine engine, Path location) throws IOException {
    return files(engine)
        .getContentSummary(new org.apache.hadoop.fs.Path(location.toString()))
        .getLength();
  }
}
