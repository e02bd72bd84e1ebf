package dev.winnow.writer.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Aggregation.Call;
import dev.winnow.reader.query.Aggregation.Function;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.writer.verify.FileCheck;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares scans of random tables with the same queries on a list of their rows. The system
 * properties {@code winnow.scan.tables}, {@code .filters} (for each table), {@code .rows} (the most
 * in a load) and {@code .seed} (the first) make a longer run.
 */
class RandomScanTest {
  private static final List<Function> EXACT_FUNCTIONS =
      List.of(Function.COUNT, Function.SUM, Function.MIN, Function.MAX);
  private static final int FILTERS = Integer.getInteger("winnow.scan.filters", 150);

  @TempDir private Path folder;
  private Random random;
  private ModelTable table;
  private List<Term.Column> columns;

  static LongStream seeds() {
    long first = Long.getLong("winnow.scan.seed", 0);
    return LongStream.range(first, first + Integer.getInteger("winnow.scan.tables", 40));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyScanGivesTheAnswerOfTheModel(long seed) {
    random = new Random(new Random(seed).nextLong());
    table = RandomTables.draw(folder, random, seed % 4 == 3);
    columns = table.columns();
    TableVersion version = table.version();
    assertThat(LiveFiles.of(version)).flatMap(file -> FileCheck.of(version, file).run()).isEmpty();
    RandomFilters filters = new RandomFilters(table, random);
    for (int i = 0; i < FILTERS; i++) {
      RandomFilters.Drawn drawn =
          i % 20 == 0 ? new RandomFilters.Drawn(Filter.TRUE, row -> true) : filters.next();
      List<List<Value>> expected = table.rows().stream().filter(drawn.model()).toList();
      Query query = new Query(columns, drawn.filter());
      switch (random.nextInt(10)) {
        case 0 -> checkLimit(query, expected);
        case 1, 2 -> checkTopN(query, expected);
        case 3, 4 -> checkAggregation(query, expected);
        case 5 -> checkRuntimeFilter(query, expected, filters.allOf(1));
        default -> checkRows(query, expected);
      }
    }
  }

  private List<List<Value>> run(Query query) {
    ScanPlan plan = table.plan(query);
    ScanCounters counters = plan.plannedCounters();
    List<Split> splits = random.nextBoolean() ? List.of(plan.wholeSplit()) : plan.splits(3);
    List<List<Value>> rows = Scans.read(splits, counters);
    // Each run of a covering index gives partial aggregates of its own.
    if (query.aggregation() == null || splits.stream().allMatch(split -> split.source() == null)) {
      assertThat(rows.size()).isLessThanOrEqualTo((int) plan.estimates().maxRows() * splits.size());
    }
    assertThat(plan.steps(counters).stream().map(explained -> explained.step()))
        .containsAll(counters.skipped().keySet());
    return rows;
  }

  private void checkRows(Query query, List<List<Value>> expected) {
    List<List<Value>> rows = run(query);
    rows.sort(Comparator.comparing(row -> row.get(0)));
    assertThat(rows).as("%s", query).isEqualTo(expected);
  }

  private void checkLimit(Query query, List<List<Value>> expected) {
    int limit = random.nextInt(50);
    List<List<Value>> rows = run(query.withLimit(limit));
    assertThat(rows).doesNotHaveDuplicates().allMatch(new HashSet<>(expected)::contains);
    assertThat(rows.size()).as("%s", query).isBetween(Math.min(limit, expected.size()), 4 * limit);
  }

  private void checkRuntimeFilter(
      Query query, List<List<Value>> passing, RandomFilters.Drawn keys) {
    List<List<Value>> rows = run(query.withRuntimeFilter(keys.filter()));
    assertThat(rows).allMatch(new HashSet<>(passing)::contains);
    assertThat(
            rows.stream()
                .filter(keys.model())
                .sorted(Comparator.comparing(row -> row.get(0)))
                .toList())
        .as("%s with %s", query, keys.filter())
        .isEqualTo(passing.stream().filter(keys.model()).toList());
  }

  private void checkTopN(Query query, List<List<Value>> passing) {
    List<SortKey> keys =
        Stream.generate(() -> new SortKey(column(), random.nextBoolean(), random.nextBoolean()))
            .limit(1 + random.nextInt(2))
            .toList();
    Comparator<List<Value>> order =
        keys.stream().map(RandomScanTest::orderOf).reduce(Comparator::thenComparing).orElseThrow();
    int limit = 1 + random.nextInt(30);
    List<List<Value>> rows = run(query.withTopN(keys, limit));
    assertThat(rows).doesNotHaveDuplicates().allMatch(new HashSet<>(passing)::contains);
    assertThat(rows.stream().sorted(order).limit(limit).toList())
        .as("%s by %s", query, keys)
        .usingElementComparator(order)
        .isEqualTo(passing.stream().sorted(order).limit(limit).toList());
    Ordering top = Ordering.of(query.withTopN(keys, limit));
    for (Query asked : List.of(query, query.withTopN(keys, limit))) {
      Ordering ordering =
          asked.hasLimit() || random.nextBoolean()
              ? top
              : new Ordering(top.keys(), Ordering.ALL_ROWS);
      ScanPlan plan = table.planInOrder(asked, ordering);
      if (plan != null) {
        assertThat(Scans.read(plan.splits(3), new ScanCounters()))
            .as("%s in the order %s", asked, keys)
            .doesNotHaveDuplicates()
            .usingElementComparator(order)
            .isEqualTo(passing.stream().sorted(order).limit(ordering.limit()).toList());
      }
    }
  }

  private static Comparator<List<Value>> orderOf(SortKey key) {
    Comparator<Value> values =
        SortableDouble.holds(key.column().type())
            ? Comparator.comparingDouble(value -> SortableDouble.decode(value.asLong()) + 0.0)
            : Comparator.naturalOrder();
    values = key.descending() ? values.reversed() : values;
    return Comparator.comparing(
        row -> row.get(key.column().fieldId() - 1),
        key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
  }

  private void checkAggregation(Query query, List<List<Value>> passing) {
    List<Term> keys =
        Stream.<Term>generate(this::column)
            .limit(random.nextInt(4) / 2 * random.nextInt(1, 4))
            .toList();
    List<Call> calls = Stream.generate(this::call).limit(1 + random.nextInt(2)).toList();
    List<List<Value>> singles = new ArrayList<>();
    for (List<Value> row : passing) {
      List<Value> single = new ArrayList<>();
      keys.forEach(key -> single.add(valueOf(key, row)));
      calls.forEach(call -> single.add(ofOneRow(call, row)));
      singles.add(single);
    }
    if (keys.isEmpty()) {
      singles.add(
          calls.stream().map(c -> c.function() == Function.COUNT ? Value.of(0) : null).toList());
    }
    Aggregation aggregation = new Aggregation(keys, calls);
    assertThat(merge(run(query.withAggregation(aggregation)), aggregation))
        .as("%s of %s", aggregation, query)
        .isEqualTo(merge(singles, aggregation));
  }

  private Call call() {
    Term.Column column = column();
    Function function = EXACT_FUNCTIONS.get(random.nextInt(EXACT_FUNCTIONS.size()));
    boolean isExact =
        ValueKind.of(column.type()) == ValueKind.LONG && !SortableDouble.holds(column.type());
    return function == Function.SUM && !isExact
        ? new Call(Function.COUNT, null)
        : new Call(function, column);
  }

  private static Value ofOneRow(Call call, List<Value> row) {
    Value value = call.argument() == null ? Value.of(1) : valueOf(call.argument(), row);
    if (call.function() == Function.COUNT) {
      return Value.of(value != null);
    }
    return call.function() == Function.SUM && value != null
        ? Value.of(WideDecimal.encode(BigInteger.valueOf(value.asLong())))
        : value;
  }

  private static Map<List<Value>, List<Value>> merge(List<List<Value>> partials, Aggregation of) {
    Map<List<Value>, List<Value>> groups = new HashMap<>();
    int width = of.keys().size();
    for (List<Value> row : partials) {
      groups.merge(
          row.subList(0, width),
          row.subList(width, row.size()),
          (left, right) -> {
            List<Value> merged = new ArrayList<>();
            for (int i = 0; i < left.size(); i++) {
              merged.add(merge(of.calls().get(i).function(), left.get(i), right.get(i)));
            }
            return merged;
          });
    }
    return groups;
  }

  private static Value merge(Function function, Value left, Value right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return switch (function) {
      case COUNT -> Value.of(left.asLong() + right.asLong());
      case SUM ->
          Value.of(
              WideDecimal.encode(IcebergValues.unscaled(left).add(IcebergValues.unscaled(right))));
      case MIN -> left.compareTo(right) <= 0 ? left : right;
      case MAX -> left.compareTo(right) >= 0 ? left : right;
      case MOMENTS -> throw new IllegalArgumentException("moments do not merge exactly");
    };
  }

  private static Value valueOf(Term column, List<Value> row) {
    return row.get(((Term.Column) column).fieldId() - 1);
  }

  private Term.Column column() {
    return columns.get(random.nextInt(columns.size()));
  }
}
