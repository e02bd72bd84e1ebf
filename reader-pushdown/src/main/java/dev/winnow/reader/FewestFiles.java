package dev.winnow.reader;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.top.KeyOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Leaves out the files that a limit or a top-N provably does not need. */
final class FewestFiles {
  private FewestFiles() {}

  /** The files that are needed, in the order in which to read them. */
  static List<PlannedFile> of(List<PlannedFile> files, Query query) {
    if (query.limit() == 0) {
      return List.of();
    }
    if (!query.order().isEmpty()) {
      return forTopN(files, new KeyOrder(query.order().get(0)), query.limit());
    }
    // The first files rather than the fullest, so that a limit shows what a whole scan starts with.
    int needed = query.hasLimit() ? countUntil(files, query.limit()) : 0;
    return needed == 0 ? files : files.subList(0, needed);
  }

  /**
   * Enough rows are known to be as good as some value: a file with none that good cannot matter.
   */
  private static List<PlannedFile> forTopN(List<PlannedFile> files, KeyOrder order, long limit) {
    List<PlannedFile> byWorst =
        files.stream()
            .filter(file -> order.knowsWorst(bounds(file)))
            .sorted(Comparator.comparing(file -> order.worst(bounds(file)), order))
            .toList();
    int enough = countUntil(byWorst, limit);
    ValueSet contenders =
        enough == 0 ? null : order.betterThan(order.worst(bounds(byWorst.get(enough - 1))), true);
    return files.stream()
        .filter(file -> contenders == null || bounds(file).overlap(contenders))
        .sorted(Comparator.comparing(FewestFiles::bounds, order.mostPromising()))
        .toList();
  }

  /** How many leading files are certain to hold this many passing rows, or 0 if all are not. */
  private static int countUntil(List<PlannedFile> files, long rows) {
    long certain = 0;
    for (int i = 0; i < files.size(); i++) {
      certain += files.get(i).minRows();
      if (certain >= rows) {
        return i + 1;
      }
    }
    return 0;
  }

  private static Bounds bounds(PlannedFile file) {
    return Objects.requireNonNull(file.file().orderBounds());
  }
}
