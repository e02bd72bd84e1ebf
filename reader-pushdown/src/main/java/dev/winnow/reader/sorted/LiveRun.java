package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Faults;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A run as one snapshot sees it: which of its data files are still there, and their deletes. */
public final class LiveRun {
  private final String name;
  private final String location;
  private final Run run;
  private final long[] starts;
  private final @Nullable FileEntry[] bySource;
  private final List<FileEntry> files = new ArrayList<>();
  private final List<FileEntry> parts;
  private final Filter liveness;

  /** Takes the run's files out of the map, so that no other run answers for them too. */
  LiveRun(SortedIndex index, String name, Run run, Map<String, FileEntry> uncovered) {
    this.name = name;
    this.location = index.folder() + name;
    this.run = run;
    int count = run.sources().size();
    starts = new long[count + 1];
    bySource = new FileEntry[count];
    @Nullable DeletionVector[] deletes = new DeletionVector[count];
    BitSet dead = new BitSet();
    for (int i = 0; i < count; i++) {
      Run.Source source = run.sources().get(i);
      starts[i + 1] = starts[i] + source.rows();
      FileEntry file = source.declined() ? null : uncovered.remove(source.location());
      dead.set(i, file == null && !source.declined());
      if (file != null) {
        bySource[i] = file;
        files.add(file);
        deletes[i] = file.deletionVector();
      }
    }
    parts =
        run.parts().stream()
            .map(part -> FileEntry.of(part, PartitionSpec.unpartitioned(), null))
            .toList();
    liveness =
        dead.isEmpty() && Arrays.stream(deletes).allMatch(Objects::isNull)
            ? Filter.TRUE
            : new Liveness(index.shape().storage(), location, starts, dead, deletes)
                .filter(index.entry());
  }

  /** Keeps plans away from the run at a location. Rethrows the failure of a killed task. */
  static void failed(String location, RuntimeException fault) {
    if (Thread.currentThread().isInterrupted()) {
      throw fault;
    }
    Faults.pause(location);
    FileIndexes.warnOnce(location, fault);
  }

  public String name() {
    return name;
  }

  String location() {
    return location;
  }

  public Run run() {
    return run;
  }

  /** The snapshot's data files that it covers. */
  public List<FileEntry> files() {
    return files;
  }

  /** The rows of those files, deleted ones too. */
  public long rows() {
    return files.stream().mapToLong(file -> file.stored().rowCount()).sum();
  }

  /** Its entries, those of files that are gone too. */
  public long entries() {
    return parts.stream().mapToLong(part -> part.stored().rowCount()).sum();
  }

  public List<FileEntry> parts() {
    return parts;
  }

  /** Passes the entries whose rows the snapshot has. */
  Filter liveness() {
    return liveness;
  }

  /** Adds the positions of live entries to those of their data files. */
  void locate(long[] entries, Map<FileEntry, RoaringBitmap> positions) {
    Arrays.sort(entries);
    for (int next = 0; next < entries.length; ) {
      int source = Liveness.sourceOf(location, starts, entries[next]);
      FileEntry file = bySource[source];
      if (file == null) {
        throw new DamagedFileException(location, "it has entries of a file that it declined");
      }
      RoaringBitmap rows = positions.computeIfAbsent(file, absent -> new RoaringBitmap());
      while (next < entries.length && entries[next] < starts[source + 1]) {
        rows.add((int) (entries[next++] - starts[source]));
      }
    }
  }
}
