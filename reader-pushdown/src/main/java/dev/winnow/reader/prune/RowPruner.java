package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.reader.key.WantedKeys;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Narrows a file to candidate rows by probing its indexes, from coarse to fine. */
public record RowPruner(List<Conjunct> conjuncts, List<Round> rounds, @Nullable WantedKeys keys)
    implements Serializable {
  /** The probes of one step for the leaves of one conjunct, which is given by its number. */
  public record Round(Step step, int conjunct, List<Probe> probes) implements Serializable {}

  /** Asks an index about a leaf, which is given by its number within the conjunct. */
  public record Probe(Index index, int leaf, @Nullable BucketKeys keys) implements Serializable {}

  /** Whether the manifests left anything for the indexes to decide. */
  public static boolean needsProbes(ScanFile file) {
    return file.verdicts().contains(Verdict.SOME);
  }

  /** Whether a probe runs the engine's code, which may rely on the thread of its task. */
  public boolean computesExpressions() {
    for (Round round : rounds) {
      for (Probe probe : round.probes()) {
        if (!conjuncts
            .get(round.conjunct())
            .leaves()
            .get(probe.leaf())
            .term()
            .equals(probe.index().term())) {
          return true;
        }
      }
    }
    return false;
  }

  public Candidates prune(ScanFile file, FileIndexes indexes, ScanCounters counters) {
    RowSelection all = RowSelection.all(file.stored().rowCount());
    RowSelection candidates =
        RowSelection.atMost(Objects.requireNonNullElse(file.within(), all.possible()));
    List<RowSelection> byLeaf = new ArrayList<>();
    for (Verdict verdict : file.verdicts()) {
      byLeaf.add(
          switch (verdict) {
            case NONE -> RowSelection.NONE;
            // Of the whole file, as the indexes answer: their certain rows must be among these.
            case SOME -> RowSelection.atMost(all.possible());
            case ALL -> all;
          });
    }
    RowSelection[] byConjunct =
        conjuncts.stream().map(conjunct -> combine(conjunct, byLeaf)).toArray(RowSelection[]::new);
    boolean isLookedUp = false;
    for (Round round : rounds) {
      if (!isLookedUp && round.step().mechanism().compareTo(Step.Mechanism.KEY) > 0) {
        candidates = lookUp(file, indexes, candidates, counters);
        isLookedUp = true;
      }
      if (candidates.isEmpty()) {
        break;
      }
      if (settles(byConjunct[round.conjunct()], candidates.possible())) {
        continue;
      }
      probe(round, byLeaf, file, indexes, candidates);
      RowSelection known = combine(conjuncts.get(round.conjunct()), byLeaf);
      byConjunct[round.conjunct()] = known;
      int before = candidates.count();
      candidates = candidates.and(known);
      counters.narrowed(round.step(), file.stored(), before, candidates.count());
    }
    if (!isLookedUp) {
      candidates = lookUp(file, indexes, candidates, counters);
    }
    List<Candidates.Residual> residuals = new ArrayList<>();
    for (int i = 0; i < byConjunct.length; i++) {
      if (!settles(byConjunct[i], candidates.possible())) {
        residuals.add(new Candidates.Residual(i, byConjunct[i].certain()));
      }
    }
    return new Candidates(candidates.possible(), residuals);
  }

  private RowSelection lookUp(
      ScanFile file, FileIndexes indexes, RowSelection candidates, ScanCounters counters) {
    RoaringBitmap rows =
        keys == null || candidates.isEmpty() ? null : keys.rows(indexes, candidates.count());
    if (rows == null) {
      return candidates;
    }
    RowSelection narrowed = candidates.and(RowSelection.atMost(rows));
    counters.narrowed(
        Step.Mechanism.KEY.step(), file.stored(), candidates.count(), narrowed.count());
    return narrowed;
  }

  private void probe(
      Round round,
      List<RowSelection> byLeaf,
      ScanFile file,
      FileIndexes indexes,
      RowSelection candidates) {
    Conjunct conjunct = conjuncts.get(round.conjunct());
    for (Probe probe : round.probes()) {
      int number = conjunct.firstLeaf() + probe.leaf();
      RowSelection known = byLeaf.get(number);
      if (!known.isExact()) {
        BucketKeys keys = probe.keys();
        Filter.Leaf leaf =
            keys == null ? conjunct.leaves().get(probe.leaf()) : keys.within(file.stored());
        byLeaf.set(
            number,
            leaf == null
                ? RowSelection.NONE
                : known.refine(indexes.select(probe.index(), leaf, candidates)));
      }
    }
  }

  /** The candidates never exceed what is possible, so an exact answer holds for them all. */
  private static boolean settles(RowSelection known, RoaringBitmap candidates) {
    return known.isExact() || known.certain().contains(candidates);
  }

  private static RowSelection combine(Conjunct conjunct, List<RowSelection> byLeaf) {
    return conjunct.combine(byLeaf, RowSelection.NONE, RowSelection::and, RowSelection::or);
  }
}
