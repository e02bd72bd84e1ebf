package dev.winnow.writer.compact;

import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.writer.commit.RewriteCommit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.StructLikeMap;
import org.jspecify.annotations.Nullable;

/** Some files of a table by their partition and bucket, as far as the current layout has those. */
final class Buckets {
  private final TableVersion table;
  private final List<List<FileEntry>> placed = new ArrayList<>();
  private final List<FileEntry> misplaced = new ArrayList<>();

  /** By sequence number, the target size of each retained snapshot that a compaction made. */
  private final Map<Long, String> targets = new HashMap<>();

  Buckets(TableVersion table, List<FileEntry> files) {
    this.table = table;
    PartitionSpec spec = table.metadata().spec();
    Map<StructLike, Map<Integer, List<FileEntry>>> partitions =
        StructLikeMap.create(spec.partitionType());
    for (FileEntry file : files) {
      Integer bucket = bucketOf(file);
      if (bucket == null || file.data().specId() != spec.specId()) {
        misplaced.add(file);
      } else {
        partitions
            .computeIfAbsent(file.data().partition(), partition -> new TreeMap<>())
            .computeIfAbsent(bucket, number -> new ArrayList<>())
            .add(file);
      }
    }
    partitions.values().forEach(buckets -> placed.addAll(buckets.values()));
    for (Snapshot snapshot : table.metadata().snapshots()) {
      String target = snapshot.summary().get(RewriteCommit.COMPACTED_TO);
      if (target != null) {
        targets.put(snapshot.sequenceNumber(), target);
      }
    }
  }

  private @Nullable Integer bucketOf(FileEntry file) {
    Layout current = table.layout();
    DataFileName name = file.name();
    if (current.distributionKey().isEmpty()) {
      return 0;
    }
    return name != null && table.layout(name.layoutId()).spreadsLike(current)
        ? name.bucket()
        : null;
  }

  /** The files of each partition and bucket. */
  List<List<FileEntry>> placed() {
    return placed;
  }

  /** The files whose rows may belong to several. */
  List<FileEntry> misplaced() {
    return misplaced;
  }

  boolean hasCurrentLayout(FileEntry file) {
    return file.name() != null && file.name().layoutId() == table.layout().id();
  }

  /**
   * Whether a compaction for today's target size wrote the file. Memory or skew may have kept it
   * from that size, and would do so again.
   */
  boolean isCompacted(FileEntry file) {
    return Long.toString(table.settings().targetFileSize())
        .equals(targets.get(file.data().dataSequenceNumber()));
  }

  /** Whether one compaction wrote both, so that merging just these would change nothing. */
  boolean wereCompactedTogether(FileEntry file, FileEntry other) {
    return isCompacted(file)
        && file.data().dataSequenceNumber().equals(other.data().dataSequenceNumber());
  }
}
