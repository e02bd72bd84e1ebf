package dev.winnow.writer.compact;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the merges that follow a write. A file is merged only with at least twice its rows, so a
 * row is rewritten a logarithmic number of times, and never again once its file is not small.
 */
final class SmallFiles {
  static final int TRIGGER = 16;

  /** A small file has less than this part of the target size. */
  private static final int SMALL_PART = 8;

  /**
   * A larger file costs as much to rewrite as a thousand lookups in it. Such files wait until a
   * bucket has so many that they double the time of a lookup.
   */
  static final long TINY_BYTES = 2 << 20;

  static final int CROWD = 128;

  private static final int GROWTH = 3;

  /** One write may rewrite the more of this, and of some times what it added. */
  private static final long MIN_BUDGET = 128 << 20;

  private static final int BUDGET_FACTOR = 4;
  private static final int MAX_FILES = 8192;

  private SmallFiles() {}

  /** Leaves out the files at the given locations. */
  static List<Rewrite> merges(TableVersion table, Set<String> spared) {
    long target = table.settings().targetFileSize();
    List<FileEntry> live = LiveFiles.of(table);
    List<FileEntry> small =
        live.stream()
            .filter(
                file ->
                    Rewrite.liveBytes(file) < target / SMALL_PART
                        && !spared.contains(file.data().location()))
            .toList();
    if (small.size() < TRIGGER) {
      return List.of();
    }
    long newest = table.metadata().lastSequenceNumber();
    long added =
        Rewrite.liveBytes(
            live.stream().filter(file -> file.data().dataSequenceNumber() == newest).toList());
    long bytesLeft = Math.max(MIN_BUDGET, BUDGET_FACTOR * added);
    int filesLeft = MAX_FILES;
    Buckets buckets = new Buckets(table, small);
    List<Rewrite> merges = new ArrayList<>();
    for (List<FileEntry> bucket : crowded(buckets)) {
      List<Rewrite> all = parts(buckets, bucket);
      List<Rewrite> parts =
          all.size() >= CROWD
              ? all
              : all.stream().filter(part -> part.bytes() < TINY_BYTES).toList();
      if (parts.size() >= TRIGGER && bytesLeft > 0 && filesLeft > 0) {
        Rewrite merge = smallest(parts, Math.min(target, Math.max(bytesLeft, MIN_BUDGET)));
        merges.add(merge);
        bytesLeft -= merge.bytes();
        filesLeft -= merge.files().size();
      }
    }
    return merges;
  }

  /** The fullest first, so that none waits for ever. */
  private static List<List<FileEntry>> crowded(Buckets buckets) {
    return buckets.placed().stream()
        .filter(files -> files.size() >= TRIGGER)
        .sorted(Comparator.comparingInt(files -> -files.size()))
        .toList();
  }

  /** The files, smallest first. Those that one compaction could not join count as one. */
  private static List<Rewrite> parts(Buckets buckets, List<FileEntry> files) {
    Map<Object, List<FileEntry>> parts = new LinkedHashMap<>();
    for (FileEntry file : files) {
      Object origin = buckets.isCompacted(file) ? file.data().dataSequenceNumber() : file.stored();
      parts.computeIfAbsent(origin, key -> new ArrayList<>()).add(file);
    }
    return parts.values().stream()
        .map(part -> new Rewrite(part, true))
        .sorted(Comparator.comparingLong(SmallFiles::rows))
        .toList();
  }

  private static Rewrite smallest(List<Rewrite> parts, long maxBytes) {
    int count = 2;
    long rows = 0;
    long bytes = 0;
    for (int i = 0; i < Math.min(parts.size(), MAX_FILES); i++) {
      rows += rows(parts.get(i));
      bytes += parts.get(i).bytes();
      if (bytes <= maxBytes && rows >= GROWTH * rows(parts.get(i))) {
        count = Math.max(count, i + 1);
      }
    }
    return new Rewrite(
        parts.stream().limit(count).flatMap(part -> part.files().stream()).toList(), true);
  }

  private static long rows(Rewrite part) {
    return part.files().stream().mapToLong(Rewrite::liveRows).sum();
  }
}
