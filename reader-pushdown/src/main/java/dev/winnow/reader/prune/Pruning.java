package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.key.WantedKeys;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.query.Step.Mechanism;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Matches each leaf of a query with the parts of a table's layout and the indexes that serve it.
 */
public final class Pruning {
  private final List<Conjunct> conjuncts;
  private final List<List<Step>> rolesByLeaf = new ArrayList<>();
  private final RowPruner rowPruner;

  public Pruning(TableVersion table, TableIndexes indexes, Query query) {
    conjuncts = Conjunct.of(query);
    List<RowPruner.Round> rounds = new ArrayList<>();
    for (int number = 0; number < conjuncts.size(); number++) {
      Conjunct conjunct = conjuncts.get(number);
      Map<Step, List<RowPruner.Probe>> probes = new LinkedHashMap<>();
      for (int i = 0; i < conjunct.leaves().size(); i++) {
        Filter.Leaf leaf = conjunct.leaves().get(i);
        List<Index> serving = indexes.all().stream().filter(index -> index.serves(leaf)).toList();
        List<Step> roles =
            conjunct.isRuntime()
                ? List.of(Mechanism.RUNTIME.step())
                : LeafRoles.of(leaf, table, serving);
        rolesByLeaf.add(roles);
        BucketKeys keys = BucketKeys.of(leaf, table.layouts());
        for (Index index : serving) {
          probes
              .computeIfAbsent(stepOf(index, roles), step -> new ArrayList<>())
              .add(new RowPruner.Probe(index, i, keys));
        }
      }
      for (Map.Entry<Step, List<RowPruner.Probe>> round : probes.entrySet()) {
        rounds.add(new RowPruner.Round(round.getKey(), number, round.getValue()));
      }
    }
    // A runtime filter's probes come last, also from coarse to fine, and share one step's credit.
    Predicate<RowPruner.Round> isRuntime = round -> conjuncts.get(round.conjunct()).isRuntime();
    rounds.sort(
        Comparator.comparing(isRuntime::test).thenComparing(round -> round.step().mechanism()));
    rounds.replaceAll(
        round ->
            isRuntime.test(round)
                ? new RowPruner.Round(Mechanism.RUNTIME.step(), round.conjunct(), round.probes())
                : round);
    KeyIndex key = indexes.key();
    rowPruner =
        new RowPruner(
            conjuncts,
            rounds,
            key == null
                ? null
                : WantedKeys.of(key, Filter.and(List.of(query.filter(), query.runtimeFilter()))));
  }

  private static Step stepOf(Index index, List<Step> roles) {
    if (index.name() != null) {
      return new Step(Mechanism.INDEX, index.name());
    }
    if (!LeafRoles.isMinMax(index)) {
      return (index.kind() instanceof BitmapKind ? Mechanism.BITMAP : Mechanism.DICTIONARY).step();
    }
    Step finest = roles.isEmpty() ? Mechanism.BOUNDS.step() : roles.get(roles.size() - 1);
    return finest.mechanism() == Mechanism.RUNTIME ? Mechanism.BOUNDS.step() : finest;
  }

  public RowPruner rowPruner() {
    return rowPruner;
  }

  List<Conjunct> conjuncts() {
    return conjuncts;
  }

  /** The steps that prune by the bounds of the leaf with this number, from coarse to fine. */
  List<Step> roles(int leaf) {
    return rolesByLeaf.get(leaf);
  }
}
