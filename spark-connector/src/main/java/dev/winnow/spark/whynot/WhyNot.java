package dev.winnow.spark.whynot;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.prune.FilterText;
import dev.winnow.reader.prune.WantedBuckets;
import dev.winnow.reader.query.Query;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells, for each filter of a scan, whether it pruned and, if not, why. */
public final class WhyNot {
  /** A bucket with this many times its share of the rows is skewed. */
  private static final int SKEW = 4;

  /** Each branch of an OR costs a trial. */
  private static final int MAX_BRANCHES = 16;

  private final TableVersion table;
  private final Query query;
  private final Trials trials;
  private final Remedies remedies;
  private final LeafCauses leaves;

  /**
   * Reads only the manifests.
   *
   * @param name the table's in SQL, which begins with the catalog's
   */
  public WhyNot(TableVersion table, String catalog, String name, Query query) {
    this.table = table;
    this.query = query;
    this.trials = new Trials(table, query.resultInputs());
    this.remedies = new Remedies(table, catalog, name, query);
    this.leaves = new LeafCauses(table, trials, remedies, query.filter());
  }

  /** Null if the filter prunes, alone or together with the scan's others. */
  public @Nullable Reason of(TableFilter typed, Filter others) {
    Reason reason = trials.files().isEmpty() ? null : find(typed, others);
    // No statement changes an earlier snapshot.
    return reason != null && table.isPast() ? new Reason(reason.cause()) : reason;
  }

  private @Nullable Reason find(TableFilter typed, Filter others) {
    Filter filter = typed.filter();
    double left = trials.left(query.filter());
    Reason skew = skewedBucket(typed, left);
    if (skew != null) {
      return skew;
    }
    double without = trials.left(others);
    return left < Trials.NEARLY_ALL * without || trials.left(filter) < Trials.NEARLY_ALL
        ? null
        : cause(filter, typed);
  }

  private Reason cause(Filter filter, TableFilter typed) {
    Trials.Matches matches = trials.matches(filter, trials.files());
    if (matches.rows() >= Trials.NEARLY_ALL) {
      return new Reason(
          "it matches %s of the rows, so there is next to nothing to skip; only a narrower filter helps"
              .formatted(Reason.percent(matches.rows())));
    } else if (Trials.liveRows(trials.files()) <= table.layout().granularity()) {
      return new Reason("the table is no larger than one granule, and is read whole at no cost");
    }
    // Of the tests that one predicate implies, the plainest that is selective is the one to serve.
    List<Filter> parts =
        filter.conjuncts().stream().sorted(Comparator.comparingInt(WhyNot::difficulty)).toList();
    for (Filter part : parts.subList(0, parts.size() - 1)) {
      Trials.Matches own = trials.matches(part, trials.files());
      if (own.rows() < Trials.NEARLY_ALL) {
        return cause(part, typed, own);
      }
    }
    return cause(parts.get(parts.size() - 1), typed, matches);
  }

  private Reason cause(Filter part, TableFilter typed, Trials.Matches matches) {
    return part instanceof Filter.Or any
        ? ofBranches(any, typed)
        : leaves.of((Filter.Leaf) part, typed, matches);
  }

  private static int difficulty(Filter part) {
    if (part instanceof Filter.Match match) {
      return -Remedies.length(match.pattern());
    } else if (part instanceof Filter.Leaf leaf) {
      return leaf.term() instanceof Term.Column ? 0 : leaf instanceof Filter.AnyElement ? 1 : 2;
    }
    return 3;
  }

  private Reason ofBranches(Filter.Or any, TableFilter typed) {
    Map<String, Reason> byCause = new LinkedHashMap<>();
    any.parts().stream()
        .limit(MAX_BRANCHES)
        .filter(branch -> trials.left(branch) >= Trials.NEARLY_ALL)
        .forEach(
            branch -> {
              Reason reason = cause(branch, typed);
              byCause.putIfAbsent(
                  "for %s, %s".formatted(FilterText.of(branch), reason.cause()), reason);
            });
    String start =
        any.leaves().flatMap(leaf -> leaf.term().inputs().stream()).distinct().count() > 1
            ? "an OR across columns"
            : "an OR";
    if (byCause.isEmpty()) {
      return new Reason(
          start
              + " skips only what all its branches rule out, and together they leave nearly everything");
    }
    return new Reason(
        start + " prunes only if each branch does: " + String.join("; ", byCause.keySet()),
        byCause.values().stream()
            .flatMap(reason -> reason.statements().stream())
            .distinct()
            .toList());
  }

  /** Null unless the filter helps to pick buckets that are far too full, and is left with them. */
  private @Nullable Reason skewedBucket(TableFilter typed, double left) {
    Filter filter = typed.filter();
    Layout layout = table.layout();
    if (filter.leaves().noneMatch(leaf -> layout.distributionKey().contains(leaf.term()))) {
      return null;
    }
    BitSet wanted = WantedBuckets.of(query.filter(), layout);
    List<FileEntry> inBuckets =
        trials.files().stream()
            .filter(
                file ->
                    file.name() != null
                        && table.layout(file.name().layoutId()).arrangesLike(layout)
                        && wanted.get(file.name().bucket()))
            .toList();
    long rows = Trials.liveRows(inBuckets);
    double share = (double) rows / Trials.liveRows(trials.files());
    double fair = (double) wanted.cardinality() / layout.bucketCount();
    if (fair > 0.5
        || share < Math.min(Trials.NEARLY_ALL, SKEW * fair)
        || left < share / 2
        || rows <= layout.granularity()) {
      return null;
    }
    String cause =
        "its bucket is skewed: it holds %s of the rows, where %s would be even"
            .formatted(Reason.percent(share), Reason.percent(fair));
    Trials.Matches matches = trials.matches(filter, inBuckets);
    if (matches.rows() > Remedies.MOST_ROWS) {
      return new Reason(
          cause
              + ", and most have the wanted key; choose a distribution key with more even values");
    }
    Filter.Leaf leaf =
        filter
            .leaves()
            .filter(each -> layout.distributionKey().contains(each.term()))
            .findFirst()
            .orElseThrow();
    return new Reason(cause + ", and most have other keys", remedies.serving(leaf, typed, matches));
  }
}
