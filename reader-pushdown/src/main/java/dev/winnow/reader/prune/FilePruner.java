package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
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
    Optional<Step> ruledOutBy = Optional.empty();
    if (!staticBuckets.wants(file.name())) {
      ruledOutBy = Optional.of(Mechanism.BUCKET.step());
    } else if (!runtimeBuckets.wants(file.name())) {
      ruledOutBy = Optional.of(Mechanism.RUNTIME.step());
    }
    List<Verdict> verdicts = new ArrayList<>(judges.size());
    // Only the partition filter comes before the bucket filter.
    if (file.spec().isPartitioned() || staticBuckets.wants(file.name())) {
      List<Optional<Step>> byLeaf = new ArrayList<>(judges.size());
      for (int i = 0; i < judges.size(); i++) {
        verdicts.add(judges.get(i).judge(file));
        byLeaf.add(verdicts.get(i) == Verdict.NONE ? credits.get(i) : Optional.empty());
      }
      for (Conjunct conjunct : conjuncts) {
        Mechanism ofFalse = conjunct.isRuntime() ? Mechanism.RUNTIME : Mechanism.BOUNDS;
        Optional<Step> step = conjunct.combine(byLeaf, Optional.of(ofFalse.step()), EARLIER, LATER);
        ruledOutBy = EARLIER.apply(ruledOutBy, step);
      }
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
