package dev.winnow.writer.compact;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.manifest.FileEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the rewrites after which files have the current layout, no deleted rows, disjoint segment
 * ranges within each bucket, and about the target size.
 */
final class FullPlanner {
  /** Tiny files are mostly footer, so many times a small target size of them may fill one file. */
  private static final long MIN_PACK_BYTES = 16 << 20;

  private final TableVersion table;
  private final Buckets buckets;
  private final Predicate<FileEntry> mayKeepDeletes;
  private final long target;
  private final Set<String> lackingRowCopy;

  /** Neighbours that are rewritten together or not at all. */
  private static final class Chain {
    private final List<FileEntry> files = new ArrayList<>();
    private boolean hasRange;
    private boolean needsRewrite;
  }

  FullPlanner(TableVersion table, List<FileEntry> files, Predicate<FileEntry> mayKeepDeletes) {
    this.table = table;
    this.buckets = new Buckets(table, files);
    this.mayKeepDeletes = mayKeepDeletes;
    this.target = table.settings().targetFileSize();
    this.lackingRowCopy = lackingRowCopy(table, files);
  }

  /** The locations of the hybrid files whose copy is gone, which only a rewrite brings back. */
  private static Set<String> lackingRowCopy(TableVersion table, List<FileEntry> files) {
    if (table.layout().orientation() != Orientation.HYBRID) {
      return Set.of();
    }
    String folder = TableIndexes.of(table).folder();
    Set<String> present =
        FileStore.of(table.storage(), folder).list(folder).stream()
            .map(entry -> folder + entry.name())
            .collect(Collectors.toSet());
    return files.stream()
        .filter(file -> !present.contains(RowStorage.sidecarOf(table, file)))
        .map(file -> file.data().location())
        .collect(Collectors.toSet());
  }

  /**
   * Rewrites that bring files into the current partitions and buckets, each of about a size. They
   * go in the order of the segment key, so that the results of two overlap little.
   */
  List<Rewrite> moves(long bytesEach) {
    List<Rewrite> moves = new ArrayList<>();
    List<FileEntry> files = new ArrayList<>();
    long bytes = 0;
    for (Segment segment : sorted(buckets.misplaced())) {
      files.add(segment.file());
      bytes += Rewrite.liveBytes(segment.file());
      if (bytes >= bytesEach) {
        moves.add(new Rewrite(files, false));
        files = new ArrayList<>();
        bytes = 0;
      }
    }
    if (!files.isEmpty()) {
      moves.add(new Rewrite(files, false));
    }
    return moves;
  }

  /** Rewrites within partitions and buckets. */
  List<Rewrite> merges() {
    List<Rewrite> merges = new ArrayList<>();
    buckets.placed().forEach(files -> pack(joinSettled(chains(files)), merges));
    return merges;
  }

  private List<Segment> sorted(List<FileEntry> files) {
    return files.stream()
        .map(file -> Segment.of(file, table.layout()))
        .sorted(Segment.ORDER)
        .toList();
  }

  /** Files that overlap, directly or through others, form one chain. */
  private List<Chain> chains(List<FileEntry> files) {
    List<Chain> chains = new ArrayList<>();
    Segment furthest = null;
    for (Segment segment : sorted(files)) {
      FileEntry file = segment.file();
      boolean overlaps =
          furthest != null
              && furthest.overlaps(segment)
              && !buckets.wereCompactedTogether(furthest.file(), file);
      if (!overlaps) {
        chains.add(new Chain());
      }
      if (furthest == null || !overlaps || segment.endsAfter(furthest)) {
        furthest = segment;
      }
      Chain chain = chains.get(chains.size() - 1);
      chain.files.add(file);
      chain.hasRange = segment.hasRange();
      chain.needsRewrite |= overlaps || needsRewrite(file);
    }
    return chains;
  }

  private boolean needsRewrite(FileEntry file) {
    return !buckets.hasCurrentLayout(file)
        || lackingRowCopy.contains(file.data().location())
        || (file.deletes() != null && !mayKeepDeletes.test(file))
        || (file.stored().size() / 2 > target
            && file.stored().rowCount() > 1
            && !buckets.isCompacted(file));
  }

  /** Neighbours from one compaction count as one file, which is why a second run finds nothing. */
  private List<Chain> joinSettled(List<Chain> chains) {
    List<Chain> joined = new ArrayList<>();
    for (Chain chain : chains) {
      Chain last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null
          && !last.needsRewrite
          && !chain.needsRewrite
          && buckets.wereCompactedTogether(last.files.get(0), chain.files.get(0))) {
        last.files.addAll(chain.files);
        last.hasRange |= chain.hasRange;
      } else {
        joined.add(chain);
      }
    }
    return joined;
  }

  private void pack(List<Chain> chains, List<Rewrite> merges) {
    List<Chain> pack = new ArrayList<>();
    long packBytes = 0;
    for (Chain chain : chains) {
      long bytes = Rewrite.liveBytes(chain.files);
      boolean stays = !chain.needsRewrite && bytes >= target / 2;
      // A merge across a file that stays would overlap it.
      if (stays ? chain.hasRange : packBytes + bytes > Math.max(target, MIN_PACK_BYTES)) {
        flush(pack, merges);
        packBytes = 0;
      }
      if (!stays) {
        pack.add(chain);
        packBytes += bytes;
      }
    }
    flush(pack, merges);
  }

  private static void flush(List<Chain> pack, List<Rewrite> merges) {
    if (pack.size() > 1 || pack.stream().anyMatch(chain -> chain.needsRewrite)) {
      merges.add(new Rewrite(pack.stream().flatMap(chain -> chain.files.stream()).toList(), true));
    }
    pack.clear();
  }
}
