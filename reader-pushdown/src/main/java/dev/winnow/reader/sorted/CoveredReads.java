package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.IndexScan;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.RowSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a query from the runs of an index, one stretch of its leading key at a time. */
final class CoveredReads implements IndexScan.Reads {
  private final TableVersion table;
  private final IndexMatch match;
  private final List<ScanPlan> plans;
  private final boolean keepsOrder;

  /** Empty if all is read at once. */
  private final List<ValueSet> stretches;

  private CoveredReads(
      TableVersion table,
      IndexMatch match,
      List<ScanPlan> plans,
      boolean keepsOrder,
      List<ValueSet> stretches) {
    this.table = table;
    this.match = match;
    this.plans = plans;
    this.keepsOrder = keepsOrder;
    this.stretches = stretches;
  }

  /**
   * Null if some task would have to hold too many rows.
   *
   * @param plans one for each run
   * @param keepsOrder whether the tasks, one after the other, must give the rows in order
   */
  static @Nullable CoveredReads of(
      TableVersion table, IndexMatch match, List<ScanPlan> plans, boolean keepsOrder) {
    Query query = match.query();
    double rowBytes =
        plans.stream().mapToDouble(plan -> plan.estimates().rowBytes()).max().orElseThrow();
    long rows =
        plans.stream()
            .mapToLong(plan -> Math.min(query.limit(), plan.estimates().candidateRows()))
            .sum();
    // To be put in order, the rows that no run has must be read again for each stretch.
    long others =
        !keepsOrder
            ? 0
            : match.coverage().uncovered().stream()
                .mapToLong(file -> file.stored().rowCount())
                .sum();
    if (others * rowBytes > Stretches.MAX_BYTES) {
      return null;
    }
    if (rows * rowBytes <= Stretches.USUAL_BYTES || !query.order().isEmpty()) {
      return new CoveredReads(table, match, plans, keepsOrder, List.of());
    }
    SortedIndex.Key leading = match.leadingKey();
    List<ValueSet> stretches =
        leading == null ? null : Stretches.of(table.storage(), plans, leading.column(), rowBytes);
    if (stretches == null) {
      return rows * rowBytes <= Stretches.MAX_BYTES
          ? new CoveredReads(table, match, plans, keepsOrder, List.of())
          : null;
    }
    Ordering.Key first = keepsOrder ? match.openKeys().get(0) : null;
    if (first != null && first.descending()) {
      Collections.reverse(stretches);
    }
    stretches.add(
        first != null && first.nullsFirst() ? 0 : stretches.size(),
        ValueSet.onlyNull(stretches.get(0).kind()));
    return new CoveredReads(table, match, plans, keepsOrder, stretches);
  }

  @Override
  public List<ScanPlan> plans() {
    return plans;
  }

  @Override
  public RowSource whole(Split ofFiles) {
    RowSource all = new Chain(tasks(List.of(ofFiles)));
    return keepsOrder ? all : limited(all);
  }

  /** Each run keeps to a limit on its own, and so must a split of several. */
  private RowSource limited(RowSource rows) {
    Query query = match.query();
    return query.hasLimit() ? new Ordered(rows, query.columns(), match.ordering()) : rows;
  }

  @Override
  public List<RowSource> tasks(List<Split> ofFiles) {
    List<RowSource> tasks = new ArrayList<>(keepsOrder ? List.of() : ofFiles);
    if (stretches.isEmpty()) {
      tasks.add(task(plans, Filter.TRUE, () -> new Chain(List.copyOf(ofFiles))));
    }
    for (ValueSet stretch : stretches) {
      SortedIndex.Key key = Objects.requireNonNull(match.leadingKey());
      Filter onRuns = Filter.in(key.column(), stretch);
      Filter onTable = Filter.in(key.term(), stretch);
      TableVersion shape = match.coverage().index().shape();
      tasks.add(
          task(
              match.coverage().runs().stream()
                  .map(run -> ScanPlan.over(shape, match.covered(run, onRuns), run.parts()))
                  .toList(),
              onTable,
              () ->
                  ScanPlan.unprobed(table, match.onTable(onTable), match.coverage().uncovered())));
    }
    return tasks;
  }

  private RowSource task(List<ScanPlan> ofRuns, Filter stretch, Supplier<RowSource> uncovered) {
    List<RowSource> sources = new ArrayList<>();
    for (int i = 0; i < ofRuns.size(); i++) {
      LiveRun run = match.coverage().runs().get(i);
      if (!ofRuns.get(i).files().isEmpty()) {
        sources.add(
            new RunRead(
                run.location(),
                ofRuns.get(i).wholeSplit(),
                () -> ScanPlan.unprobed(table, match.onTable(stretch), run.files())));
      }
    }
    if (!keepsOrder) {
      return limited(new Chain(sources));
    }
    sources.add(uncovered.get());
    return new Ordered(new Chain(sources), match.query().columns(), match.ordering());
  }
}
