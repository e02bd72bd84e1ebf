package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.ScanUse;
import dev.winnow.writer.sample.SampledTerm;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates the cost of queries under one arrangement, in the units of {@link Cost#work}. */
final class Costs {
  /** Spark's own time for any query, some 10 ms. */
  private static final double OVERHEAD = 2_500_000;

  /** In a small table that would hide every gain, so it is advised as if it were to grow. */
  private static final double OVERHEAD_A_ROW = 0.1;

  private static final double OVERHEAD_OF_A_SMALL_TABLE = 100_000;

  private static final double PROBING_A_FILE = 2048;
  private static final double TESTING_A_VALUE = 8;
  private static final double MERGING_A_VALUE = 64;
  private static final double PASSING_ON_A_ROW = 4;
  private static final double SHUFFLING_A_ROW = 40;
  private static final double COUNTING_A_ROW = 0.125;
  private static final double BYTES_A_UNIT = 4;

  /** As the planner of sorted indexes reckons. */
  private static final double LOCATING_AN_ENTRY = 64;

  /** Each task sends on its own partial groups. */
  private static final double ROWS_A_GROUP = 8;

  private final Workload workload;
  private final Arrangement arrangement;
  private final Pruned pruned;
  private final double granule;
  private final boolean isBalanced;
  private final Map<Asked, Cost> known = new HashMap<>();
  private final Map<Integer, Fixed> fixed = new HashMap<>();

  private record Asked(int question, List<IndexChoice> indexes) {}

  /** What no index changes. */
  private record Fixed(double files, double rowsOut, double rowsWithMatches) {}

  Costs(Workload workload, Arrangement arrangement) {
    this.workload = workload;
    this.arrangement = arrangement;
    this.pruned = new Pruned(workload, arrangement);
    this.granule = arrangement.keys().layout().granularity();
    // One task takes a whole bucket, so a shuffle is the lesser evil if cores would stand idle.
    this.isBalanced = arrangement.fullestBucket() <= Math.min(0.6, 2.0 / workload.cores());
  }

  Arrangement arrangement() {
    return arrangement;
  }

  Cost of(Question question, List<IndexChoice> all) {
    List<IndexChoice> indexes =
        all.stream()
            .filter(index -> index.coverage() > 0)
            .filter(index -> workload.concerned(index).get(question.number()))
            .toList();
    Cost cost = asIfBuilt(question, indexes);
    double least = indexes.stream().mapToDouble(IndexChoice::coverage).min().orElse(1);
    return least == 1
        ? cost
        : cost.mixed(
            least, of(question, indexes.stream().filter(each -> each.coverage() > least).toList()));
  }

  private Cost asIfBuilt(Question question, List<IndexChoice> indexes) {
    return known.computeIfAbsent(
        new Asked(question.number(), indexes),
        unused -> {
          Cost scan = scan(question, indexes, List.of());
          return indexes.stream()
              .filter(IndexChoice::isSorted)
              .flatMap(index -> Stream.ofNullable(through(index, question, indexes, scan)))
              .min(Comparator.comparingDouble(Cost::work))
              .orElse(scan);
        });
  }

  private Cost scan(Question question, List<IndexChoice> indexes, List<Filter.Leaf> found) {
    Demand demand = question.demand();
    Fixed base = fixed(question);
    Survivors left = pruned.candidates(question, indexes, found);
    boolean isAnswered =
        demand.use().onlyCounts()
            && demand.columns().stream()
                .allMatch(id -> indexes.stream().anyMatch(index -> index.isBitmapOf(id)));
    double read = left.rowsRead(arrangement, isAnswered);
    if (question.lift() > 1 && !isAnswered && question.top() == null) {
      read = Math.max(read, base.rowsWithMatches());
    }
    double unsettled = isAnswered ? read : left.rowsRead(arrangement, true);
    double results = Math.min(read, base.rowsWithMatches());
    if (demand.limit() > 0 && demand.use().order().isEmpty()) {
      double needed = Math.min(1, demand.limit() / base.rowsOut());
      read *= needed;
      unsettled *= needed;
      results *= needed;
    } else if (demand.limit() > 0) {
      results = Math.min(results, demand.limit() * granule);
    }
    double work =
        unsettled * width(demand.filterColumns().flatMap(Demand::leafIds))
            + results * width(demand.columns().stream())
            + base.files() * probing(question, indexes);
    return total(
        question,
        isAnswered ? read : Math.max(arrangement.rowsReadTogether(0), read),
        work,
        isAnswered,
        true);
  }

  /** Null if the planner would not take the index. */
  private @Nullable Cost through(
      IndexChoice index, Question question, List<IndexChoice> indexes, Cost scan) {
    SortedRead sorted = SortedRead.of(index, question, workload);
    double read = sorted.entries() + sorted.stretches() * granule;
    boolean isFew = sorted.isOrdered() || sorted.entries() <= 2 * granule;
    if (sorted.covers()) {
      return isFew || 2 * read <= scan.rowsRead()
          ? total(question, 0, read * width(question.fields()) + PROBING_A_FILE, false, false)
          : null;
    } else if (sorted.isOrdered()) {
      double fetched = Math.min(scan.rowsRead(), Math.max(1, sorted.entries()) * granule);
      return total(question, fetched, read + fetched * width(question.fields()), false, false);
    } else if (sorted.seeks().isEmpty()
        || !(isFew || sorted.entries() * LOCATING_AN_ENTRY <= scan.rowsRead())) {
      return null;
    }
    Cost fetch = scan(question, indexes, sorted.seeks());
    double locating = read + sorted.entries() * LOCATING_AN_ENTRY;
    return new Cost(fetch.rowsRead(), fetch.rowsShuffled(), fetch.work() + locating);
  }

  /** Adds what happens to the rows after the scan. */
  private Cost total(
      Question question, double read, double work, boolean isAnswered, boolean keepsBuckets) {
    Demand demand = question.demand();
    double out = fixed(question).rowsOut();
    out = demand.limit() > 0 ? Math.min(out, (double) demand.limit()) : out;
    double shuffled = 0;
    double others = 0;
    for (ScanUse.Join join : demand.use().joins()) {
      int buckets = arrangement.keys().layout().bucketCount();
      int theirs = Math.max(1, join.otherBuckets());
      boolean fits = buckets % theirs == 0 || theirs % buckets == 0;
      others += (double) join.otherRows();
      if (join.isShuffled()) {
        shuffled += keepsBuckets && spares(join.columns()) ? (fits ? 0 : out / 2) : out;
      }
    }
    for (List<Integer> keys : demand.use().groups()) {
      double groups =
          keys.stream()
              .map(id -> workload.sample().term(Term.Column.of(workload.schema(), id)))
              .mapToDouble(SampledTerm::distinctInTable)
              .reduce(ROWS_A_GROUP, (a, b) -> a * b);
      shuffled += keepsBuckets && spares(keys) ? 0 : Math.min(out, groups);
    }
    double rows = (double) workload.sample().tableRows();
    return new Cost(
        Math.min(rows, read),
        shuffled,
        work
            + Math.min(OVERHEAD, OVERHEAD_A_ROW * rows + Math.min(rows, OVERHEAD_OF_A_SMALL_TABLE))
            + out * (isAnswered ? COUNTING_A_ROW : PASSING_ON_A_ROW)
            + others * PASSING_ON_A_ROW
            + shuffled * SHUFFLING_A_ROW);
  }

  private boolean spares(List<Integer> keys) {
    return isBalanced
        && arrangement.keys().layout().distributionKey().stream()
            .allMatch(column -> keys.contains(column.fieldId()));
  }

  /** In one file. A bitmap or a set merges the lists of the wanted values, or first tests all. */
  private double probing(Question question, List<IndexChoice> indexes) {
    double work = PROBING_A_FILE;
    for (Filter.Leaf leaf : question.filter().leaves().toList()) {
      List<Index> serving =
          indexes.stream()
              .flatMap(index -> Stream.ofNullable(workload.serving(index, leaf)))
              .toList();
      Map<Boolean, List<Index>> byListing =
          serving.stream()
              .collect(
                  Collectors.partitioningBy(
                      index ->
                          index.kind() instanceof BitmapKind || index.kind() instanceof SetKind));
      for (Index index : byListing.getOrDefault(true, List.of())) {
        double values = workload.sample().term(index.term()).distinctAmong(arrangement.rowsAFile());
        double share = Math.min(workload.share(leaf), 1 - workload.share(leaf));
        work += share * (values * MERGING_A_VALUE + arrangement.rowsAFile() * COUNTING_A_ROW);
        if (!Probe.isSetOn(index.term(), leaf)) {
          // It is left unread where the indexes before it have left fewer rows than it has values.
          double left =
              LeafSample.chanceOfAny(workload.share(leaf), granule) * arrangement.rowsAFile();
          boolean isAlone = byListing.getOrDefault(false, List.of()).isEmpty();
          work += TESTING_A_VALUE * (isAlone ? values : Math.min(values, left));
        }
      }
    }
    return work;
  }

  private double width(Stream<Integer> fields) {
    return fields.mapToDouble(id -> 1 + workload.bytes(id) / BYTES_A_UNIT).sum();
  }

  private Fixed fixed(Question question) {
    return fixed.computeIfAbsent(
        question.number(),
        unused -> {
          double out = question.passing() * (double) workload.sample().tableRows();

          return new Fixed(
              pruned.files(question), Math.max(1, out), pruned.rowsWithMatches(question));
        });
  }
}
