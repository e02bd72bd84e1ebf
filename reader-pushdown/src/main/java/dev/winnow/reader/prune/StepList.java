package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.layout.Layout;
import dev.winnow.reader.key.WantedKeys;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.query.Step.Mechanism;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Lists the steps that apply to a scan, each with the predicates that it serves. */
public final class StepList {
  private final Pruning pruning;
  private final Map<Step, Set<Integer>> conjunctsByStep = new LinkedHashMap<>();

  private StepList(Pruning pruning) {
    this.pruning = pruning;
  }

  /**
   * The steps from coarse to fine.
   *
   * @param isBuilt whether files of the scan have an index; one that none has does not apply
   * @param effective steps that are known to have skipped rows, and so are listed in any case
   */
  public static List<Explained> of(
      Pruning pruning,
      FilePruner files,
      Layout layout,
      Predicate<Index> isBuilt,
      Set<Step> effective) {
    StepList list = new StepList(pruning);
    list.addRoles(files.narrowsBuckets() ? layout.distributionKey() : List.of());
    list.addIndexes(files, isBuilt, effective);
    effective.forEach(step -> list.conjunctsByStep.putIfAbsent(step, Set.of()));
    return list.conjunctsByStep.entrySet().stream()
        .map(entry -> new Explained(entry.getKey(), list.text(entry.getValue())))
        .sorted(Comparator.comparing(explained -> explained.step().mechanism()))
        .toList();
  }

  private void addRoles(List<Term.Column> narrowedKey) {
    for (int number = 0; number < pruning.conjuncts().size(); number++) {
      Conjunct conjunct = pruning.conjuncts().get(number);
      if (conjunct.isRuntime()) {
        add(Mechanism.RUNTIME.step(), number);
      }
      for (int i = 0; i < conjunct.leaves().size(); i++) {
        for (Step role : pruning.roles(conjunct.firstLeaf() + i)) {
          add(role, number);
        }
        WantedKeys keys = pruning.rowPruner().keys();
        if (keys != null && keys.concerns(conjunct.leaves().get(i))) {
          add(Mechanism.KEY.step(), number);
        }
        if (!conjunct.isRuntime() && narrowedKey.contains(conjunct.leaves().get(i).term())) {
          add(Mechanism.BUCKET.step(), number);
        }
      }
    }
  }

  private void addIndexes(FilePruner files, Predicate<Index> isBuilt, Set<Step> effective) {
    Set<Integer> settledLeaves = new HashSet<>();
    for (RowPruner.Round round : pruning.rowPruner().rounds()) {
      Conjunct conjunct = pruning.conjuncts().get(round.conjunct());
      for (RowPruner.Probe probe : round.probes()) {
        int leaf = conjunct.firstLeaf() + probe.leaf();
        Index index = probe.index();
        if (pruning.roles(leaf).contains(Mechanism.PARTITION.step())
            && !files.leftOpen(leaf)
            && index.name() == null) {
          continue;
        }
        // Spark infers IS NOT NULL from nearly every predicate, and every column has bounds: both
        // count only where they proved useful. A dictionary adds nothing to a bitmap or a null
        // test.
        boolean applies;
        if (conjunct.filter() instanceof Filter.In in && in.values().hasEveryValue()) {
          applies = effective.contains(round.step());
        } else if (index.name() != null || index.kind() instanceof BitmapKind) {
          applies = isBuilt.test(index);
        } else if (LeafRoles.isMinMax(index)) {
          applies = effective.contains(round.step());
        } else {
          Filter.Leaf asked = conjunct.leaves().get(probe.leaf());
          boolean isNullTest =
              asked instanceof Filter.In in
                  && (in.values().hasEveryValue() || in.values().hasNoValue());
          applies = !settledLeaves.contains(leaf) && !isNullTest && isBuilt.test(index);
        }
        if (applies) {
          add(round.step(), round.conjunct());
          if (index.kind() instanceof BitmapKind) {
            settledLeaves.add(leaf);
          }
        }
      }
    }
  }

  private void add(Step step, int conjunct) {
    conjunctsByStep.computeIfAbsent(step, unused -> new LinkedHashSet<>()).add(conjunct);
  }

  private String text(Set<Integer> conjuncts) {
    return conjuncts.stream()
        .map(number -> FilterText.of(pruning.conjuncts().get(number).filter()))
        .collect(Collectors.joining(" AND "));
  }
}
