package dev.winnow.writer.sample;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.query.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells what share of a table's rows pass a leaf. A sample shows that only for a leaf that many
 * rows pass, so a needle is judged by how often values repeat, a narrow range by the values around
 * it, and anything else by a count in the table itself.
 */
public final class Shares {

  /** A range's density is taken over this share of the sample on each side of it. */
  private static final int NEIGHBOURHOOD = 128;

  private static final int ENOUGH_MATCHES = 16;
  private static final long MAX_ROWS_A_COUNT = 24_000_000;

  private final Sample sample;
  private final Map<Filter.Leaf, Double> known = new HashMap<>();
  private long rowsToCount;

  /** Counts in no more than about this many rows of the table in all. */
  public Shares(Sample sample, long rowsToCount) {
    this.sample = sample;
    this.rowsToCount = rowsToCount;
  }

  /** Whether a set is of single values, as an equality or IN gives, and not of ranges. */
  public static boolean isList(ValueSet values) {
    // Neighbours in a list make a range.
    return values.points(2 * values.rangeCount() - 1) != null;
  }

  /** Never none: the next query's constant may match where this one's does not. */
  public double of(Filter.Leaf leaf) {
    return known.computeIfAbsent(
        leaf, unused -> Math.min(1, Math.max(1, rows(leaf)) / sample.tableRows()));
  }

  /** Fixes the share of a leaf whose constants only stand in for others. */
  public void assume(Filter.Leaf leaf, double share) {
    known.put(leaf, Math.min(1, Math.max(share, 1.0 / sample.tableRows())));
  }

  private double rows(Filter.Leaf leaf) {
    SampledTerm term = sample.term(leaf.term());
    boolean[] passes = term.test(leaf);
    int[] seen = IntStream.range(0, passes.length).filter(row -> passes[row]).toArray();
    double scaled = seen.length * sample.scale();
    long granules = Arrays.stream(seen).map(sample::granuleOf).distinct().count();
    if (granules >= SampledTerm.ENOUGH_GRANULES || sample.size() == sample.tableRows()) {
      return scaled;
    }
    if (leaf instanceof Filter.In in && !in.values().hasNull() && term.distinct().size() > 0) {
      if (isList(in.values())) {
        return Math.max(in.values().rangeCount() * term.rareRows(), granules > 2 ? scaled : 0);
      } else if (in.values().kind() == ValueKind.LONG) {
        return IntStream.range(0, in.values().rangeCount())
            .mapToDouble(range -> rowsWithin(in.values().range(range), term))
            .sum();
      }
    }
    return counted(leaf, Math.max(0.5, seen.length) * sample.scale());
  }

  private double rowsWithin(ValueSet.Range range, SampledTerm term) {
    int values = term.distinct().size();
    int rows = term.rowsBefore(values);
    int place = term.rowsBefore(term.codesBelow(range.start()));
    int reach = Math.max(1, rows / NEIGHBOURHOOD);
    int low = term.codeAt(Math.max(0, place - reach));
    int high = term.codeAt(Math.min(rows - 1, place + reach));
    Value end = range.end();
    double first = term.value(low).asLong();
    double last = term.value(high).asLong() + 1.0;
    double width =
        Math.min(last, end == null ? last : end.asLong()) - Math.max(first, range.start().asLong());
    double around = term.rowsBefore(high + 1) - term.rowsBefore(low);
    int inside = term.rowsBefore(end == null ? values : term.codesBelow(end)) - place;
    // Among a few frequent values, what lies between two of them is not evenly filled.
    double most = inside + SampledTerm.ENOUGH_GRANULES * sample.scale() * sample.shareOfGranule();
    double even = last > first ? around * Math.max(0, width) / (last - first) : 0;
    return sample.scale() * Math.min(most, Math.max(even, inside > reach ? inside : 0));
  }

  /** Reads file after file, until it has seen enough matches or enough rows. */
  private double counted(Filter.Leaf leaf, double guess) {
    List<FileEntry> files = new ArrayList<>(sample.liveFiles());
    Collections.shuffle(files, new Random(files.size()));
    long rows = 0;
    long matches = 0;
    for (FileEntry file : files) {
      if (matches >= ENOUGH_MATCHES || rows >= MAX_ROWS_A_COUNT || rowsToCount <= 0) {
        break;
      }
      try {
        matches +=
            ScanPlan.over(sample.table(), new Query(List.of(), leaf), List.of(file))
                .wholeSplit()
                .matchingRows()
                .values()
                .stream()
                .mapToLong(RoaringBitmap::getCardinality)
                .sum();
      } catch (Exception e) {
        // Apart from the tests that guard it in its query, an expression may fail on some row.
        return guess;
      }
      rows += file.stored().rowCount();
      rowsToCount -= file.stored().rowCount();
    }
    return rows == 0 ? guess : Math.max(0.5, matches) * sample.tableRows() / rows;
  }
}
