package dev.winnow.reader;

import dev.winnow.format.layout.DataFileName;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.ScanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/** Shares a scan's files among tasks, by the work that is left in them and not by their size. */
final class Splitter {
  /** Less work than this does not repay the start of one more task. */
  private static final long MIN_PAGES = 512;

  /** About a second or two, so that a lost or slow task costs little. */
  private static final long MAX_PAGES = 100_000;

  /** The engine takes about as long over this many returned rows as we take over a page. */
  private static final int RETURNED_ROWS_A_PAGE = 64;

  private final ScanSpec spec;
  private final List<PlannedFile> files;

  Splitter(ScanSpec spec, List<PlannedFile> files) {
    this.spec = spec;
    this.files = files;
  }

  List<Split> evenly(int parallelism) {
    long total = files.stream().mapToLong(this::work).sum();
    long waves = Math.max(1, ceilDiv(total, MAX_PAGES * parallelism));
    int count = (int) Math.min(waves * parallelism, ceilDiv(total, MIN_PAGES));
    if (!spec.query().order().isEmpty()) {
      // Dealt in turn, each task starts on good files and soon has a threshold.
      int hands = Math.min(count, files.size());
      return deal(hands, file -> file % hands);
    }
    List<List<FileSlice>> parts = new ArrayList<>();
    long share = ceilDiv(total, Math.max(1, count));
    long done = 0;
    for (PlannedFile file : files) {
      long work = work(file);
      int from = 0;
      for (long part = done / share; part * share < done + work; part++) {
        int to = cut(file, (double) ((part + 1) * share - done) / work);
        while (parts.size() <= part) {
          parts.add(new ArrayList<>());
        }
        if (to > from) {
          parts.get((int) part).add(file.slice(from, to));
          from = to;
        }
      }
      done += work;
    }
    return parts.stream().filter(part -> !part.isEmpty()).map(p -> new Split(spec, p)).toList();
  }

  /** Split {@code i} holds the buckets that leave {@code i} when divided by the count. */
  List<Split> byBucket(int count) {
    return deal(
        count,
        file -> {
          DataFileName name = Objects.requireNonNull(files.get(file).entry().name());
          return name.bucket() % count;
        });
  }

  private List<Split> deal(int count, IntUnaryOperator splitOfFile) {
    List<Split> splits = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      splits.add(new Split(spec, new ArrayList<>()));
    }
    for (int i = 0; i < files.size(); i++) {
      PlannedFile file = files.get(i);
      splits.get(splitOfFile.applyAsInt(i)).slices().add(file.slice(0, file.rowCount()));
    }
    return splits;
  }

  /** The position, at the start of a batch, before which lies this share of the candidates. */
  private static int cut(PlannedFile file, double share) {
    if (share >= 1) {
      return file.rowCount();
    }
    Candidates candidates = file.candidates();
    int position =
        candidates == null
            ? (int) (share * file.rowCount())
            : candidates.rows().select((int) (share * candidates.rows().getCardinality()));
    return position - position % Math.max(FileScan.BATCH_ROWS, file.file().granuleRows());
  }

  private long work(PlannedFile file) {
    boolean returnsAll = spec.query().aggregation() == null && !spec.query().hasLimit();
    return 1 + file.pages() + (returnsAll ? file.likelyRows() / RETURNED_ROWS_A_PAGE : 0);
  }

  private static long ceilDiv(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }
}
