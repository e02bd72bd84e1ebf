package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.FileGroup;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.query.Step.Mechanism;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Rules out files by what their names and the manifests say. It reads nothing. */
public final class FilePruner {
  /** Of the steps that rule a file out, the coarsest gets the credit; none sorts last. */
  private static final Comparator<Optional<Step>> COARSEST_FIRST =
      Comparator.comparingInt(
          step -> step.map(s -> s.mechanism().ordinal()).orElse(Integer.MAX_VALUE));

  private static final BinaryOperator<Optional<Step>> EARLIER =
      BinaryOperator.minBy(COARSEST_FIRST);
  private static final BinaryOperator<Optional<Step>> LATER = BinaryOperator.maxBy(COARSEST_FIRST);

  /** Fewer files are judged as quickly one by one. */
  private static final int LEAST_GROUP = 3;

  private final TableVersion table;
  private final List<Conjunct> conjuncts;
  private final List<LeafJudge> judges = new ArrayList<>();
  private final List<Optional<Step>> credits = new ArrayList<>();
  private final BitSet openLeaves = new BitSet();
  private final BucketTest staticBuckets;
  private final BucketTest runtimeBuckets;

  public FilePruner(TableVersion table, Query query, Pruning pruning) {
    this.table = table;
    conjuncts = pruning.conjuncts();
    for (Conjunct conjunct : conjuncts) {
      for (Filter.Leaf leaf : conjunct.leaves()) {
        List<Step> roles = pruning.roles(judges.size());
        credits.add(Optional.of(roles.isEmpty() ? Mechanism.BOUNDS.step() : roles.get(0)));
        judges.add(new LeafJudge(leaf));
      }
    }
    staticBuckets = new BucketTest(query.filter());
    runtimeBuckets = new BucketTest(Filter.and(List.of(query.filter(), query.runtimeFilter())));
  }

  /** The verdict on each leaf, or null if the file holds no row that passes. */
  public @Nullable List<Verdict> judge(FileEntry file, ScanCounters counters) {
    Optional<Step> ruledOutBy = byBucket(file.name());
    List<Verdict> verdicts = new ArrayList<>(judges.size());
    // Only the partition filter comes before the bucket filter.
    if (file.spec().isPartitioned() || staticBuckets.wants(file.name())) {
      judges.forEach(judge -> verdicts.add(judge.judge(file)));
      ruledOutBy = EARLIER.apply(ruledOutBy, byVerdicts(verdicts, Verdict.NONE));
    }
    if (ruledOutBy.isEmpty()) {
      for (int i = 0; i < verdicts.size(); i++) {
        openLeaves.set(i, openLeaves.get(i) || verdicts.get(i) == Verdict.SOME);
      }
      return verdicts;
    }
    counters.narrowed(ruledOutBy.get(), file.stored(), file.stored().rowCount(), 0);
    return null;
  }

  /**
   * Whether no file of a group holds a row that passes, and the same step would get the credit for
   * each. If not, its files must be judged one by one.
   */
  public boolean rulesOut(FileGroup files, ScanCounters counters) {
    if (files.amount().files() < LEAST_GROUP) {
      return false;
    }
    Optional<Step> certain = byBucket(files.name());
    Optional<Step> possible = certain;
    if (files.spec().isPartitioned() || staticBuckets.wants(files.name())) {
      List<Verdict> verdicts = judges.stream().map(judge -> judge.judge(files)).toList();
      certain = EARLIER.apply(certain, byVerdicts(verdicts, Verdict.NONE));
      possible = EARLIER.apply(possible, byVerdicts(verdicts, Verdict.SOME));
    }
    if (certain.isEmpty() || !certain.equals(possible)) {
      return false;
    }
    counters.addSkipped(certain.get(), files.amount());
    return true;
  }

  private Optional<Step> byBucket(@Nullable DataFileName name) {
    if (!staticBuckets.wants(name)) {
      return Optional.of(Mechanism.BUCKET.step());
    }
    return runtimeBuckets.wants(name) ? Optional.empty() : Optional.of(Mechanism.RUNTIME.step());
  }

  /** The step that rules a file out if no row passes the leaves with this verdict, or with NONE. */
  private Optional<Step> byVerdicts(List<Verdict> verdicts, Verdict failing) {
    List<Optional<Step>> byLeaf = new ArrayList<>(verdicts.size());
    for (int i = 0; i < verdicts.size(); i++) {
      boolean fails = verdicts.get(i) == Verdict.NONE || verdicts.get(i) == failing;
      byLeaf.add(fails ? credits.get(i) : Optional.empty());
    }
    Optional<Step> ruledOutBy = Optional.empty();
    for (Conjunct conjunct : conjuncts) {
      Mechanism ofFalse = conjunct.isRuntime() ? Mechanism.RUNTIME : Mechanism.BOUNDS;
      ruledOutBy =
          EARLIER.apply(
              ruledOutBy, conjunct.combine(byLeaf, Optional.of(ofFalse.step()), EARLIER, LATER));
    }
    return ruledOutBy;
  }

  /** Whether the manifests left the leaf with this number undecided in a file that they kept. */
  boolean leftOpen(int leaf) {
    return openLeaves.get(leaf);
  }

  /** Whether the query's own filter leaves out a bucket of the current layout. */
  boolean narrowsBuckets() {
    return !table.layout().distributionKey().isEmpty()
        && staticBuckets.wanted(table.layout().id()).cardinality() < table.layout().bucketCount();
  }

  /** The buckets that one filter wants under each layout. */
  private final class BucketTest {
    private final Filter filter;
    private final Map<Integer, BitSet> byLayout = new HashMap<>();

    BucketTest(Filter filter) {
      this.filter = filter;
    }

    boolean wants(@Nullable DataFileName name) {
      return name == null || wanted(name.layoutId()).get(name.bucket());
    }

    BitSet wanted(int layoutId) {
      return byLayout.computeIfAbsent(layoutId, id -> WantedBuckets.of(filter, table.layout(id)));
    }
  }
}
