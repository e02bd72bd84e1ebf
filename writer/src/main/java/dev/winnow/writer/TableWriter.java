package dev.winnow.writer;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.batch.BatchBuffer;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.cut.KeyRanges;
import dev.winnow.writer.cut.KeySample;
import dev.winnow.writer.spill.SpillFile;
import dev.winnow.writer.spill.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Turns one task's rows, in any order, into data files with their sidecars. Rows that do not fit in
 * memory go to a local disk, and are split there by key range until each range fits, so the files
 * of a partition and bucket have disjoint ranges however many rows there are.
 */
public final class TableWriter {
  /** Sorting, encoding and indexing hold about this many times the bytes of the rows. */
  private static final int WORKING_FACTOR = 3;

  /** Keeps every column of a file within one array. */
  private static final long MAX_BUFFER_BYTES = 1 << 30;

  private static final int MAX_RANGES = 48;
  private static final int SAMPLE_ROWS = 2048;

  /** The samples of all ranges are held at once, and most of them are never needed. */
  private static final int SAMPLE_ROWS_OF_A_RANGE = 256;

  private static final long SPLIT_BYTES = 16 << 20;

  private final WritePlan plan;
  private final FileKeys keys;
  private final Workspace workspace;
  private final GroupWriter groups;
  private final BatchBuffer buffer = new BatchBuffer();
  private final List<SpillFile> spillFiles = new ArrayList<>();
  private final @Nullable KeyedInput keyed;
  private @Nullable Spill overflow;
  private long granted;

  public TableWriter(WritePlan plan, Workspace workspace) {
    this.plan = plan;
    this.keys = plan.keys();
    this.workspace = workspace;
    this.groups = new GroupWriter(plan);
    PrimaryKey key = plan.primaryKey();
    this.keyed = key == null ? null : new KeyedInput(plan, key);
  }

  /** Takes rows that have the fields of {@link WritePlan#inputSchema}. */
  public void write(StructVector rows) {
    StructVector batch = keyed == null ? rows : keyed.admit(rows);
    if (batch.size() == 0) {
      return;
    }
    if (keys.isEmpty()) {
      writeAsItComes(batch);
      return;
    }
    long cost = BatchBuffer.cost(batch);
    if (overflow == null && !fits(buffer.bytes() + cost)) {
      overflow = new Spill(SAMPLE_ROWS);
      buffer.drainBatches().forEach(overflow::add);
    }
    if (overflow != null) {
      overflow.add(batch);
    } else {
      buffer.add(batch, cost);
    }
  }

  /** Writes what is left, and returns all files. They show in the table once they are committed. */
  public List<DataFile> finish() {
    flush();
    if (overflow != null) {
      writeSpill(overflow, true);
    }
    return keyed == null
        ? groups.files()
        : Stream.concat(groups.files().stream(), keyed.finish().stream()).toList();
  }

  /** Deletes all that was written, also after {@link #finish}. */
  public void abort() {
    buffer.clear();
    spillFiles.forEach(SpillFile::close);
    groups.begun().forEach(plan::deleteFile);
    if (keyed != null) {
      keyed.abort();
    }
  }

  private boolean fits(long bytes) {
    if (bytes * WORKING_FACTOR > granted) {
      granted = workspace.reserve(2 * bytes * WORKING_FACTOR);
    }
    return bytes <= capacity();
  }

  private long capacity() {
    return Math.min(MAX_BUFFER_BYTES, granted / WORKING_FACTOR);
  }

  private void writeAsItComes(StructVector batch) {
    long cost = BatchBuffer.cost(batch);
    if (!fits(buffer.bytes() + cost)) {
      flush();
    }
    buffer.add(batch, cost);
  }

  private void flush() {
    if (!buffer.isEmpty()) {
      groups.write(buffer.drain());
    }
  }

  private void writeSpill(Spill spill, boolean isDivisible) {
    if (!isDivisible || fits(spill.bytes)) {
      spill.file.forEach(this::writeAsItComes);
      spill.file.close();
      flush();
      return;
    }
    for (Spill range : divide(spill)) {
      // If one range got every row, their keys are all equal, and any cut is as good as another.
      writeSpill(range, range.rows < spill.rows);
    }
  }

  private List<Spill> divide(Spill spill) {
    // Ranges aim below the capacity, because a sample tells their sizes only roughly.
    long wanted = 2 + spill.bytes / Math.max(1, capacity() * 4 / 5);
    KeyRanges ranges =
        new KeyRanges(keys, List.of(spill.sample), (int) Math.min(MAX_RANGES, wanted));
    Map<Integer, Spill> parts = new TreeMap<>();
    spill.file.forEach(
        batch -> {
          // Small batches are joined first, or each round of splitting would make them smaller.
          long cost = BatchBuffer.cost(batch);
          if (buffer.bytes() + cost > Math.min(SPLIT_BYTES, capacity())) {
            splitBuffer(ranges, parts);
          }
          buffer.add(batch, cost);
        });
    splitBuffer(ranges, parts);
    spill.file.close();
    parts.values().forEach(part -> part.file.seal());
    return List.copyOf(parts.values());
  }

  private void splitBuffer(KeyRanges ranges, Map<Integer, Spill> parts) {
    if (!buffer.isEmpty()) {
      ranges
          .split(buffer.drain())
          .forEach(
              piece ->
                  parts
                      .computeIfAbsent(
                          piece.destination(), range -> new Spill(SAMPLE_ROWS_OF_A_RANGE))
                      .add(piece.rows()));
    }
  }

  /** Rows on disk, and what is needed to divide them. */
  private final class Spill {
    private final SpillFile file = new SpillFile(workspace);
    private final KeySample sample;
    private long bytes;
    private long rows;

    Spill(int sampleRows) {
      sample = new KeySample(sampleRows);
      spillFiles.add(file);
    }

    void add(StructVector batch) {
      file.add(batch);
      sample.add(keys, batch);
      bytes += BatchBuffer.costOfCopy(batch);
      rows += batch.size();
    }
  }
}
