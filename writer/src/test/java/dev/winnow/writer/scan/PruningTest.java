package dev.winnow.writer.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PruningTest {
  private static final int LOAD_ROWS = 100_000;
  private static final int GRANULE = 128;
  private static final Term.Column TIME = column(1, "time", "long");
  private static final Term.Column USER = column(2, "user", "long");
  private static final Term.Column COLOUR = column(3, "colour", "string");
  private static final List<Term.Column> ALL = List.of(TIME, USER, COLOUR);

  private static ModelTable table;

  private record Run(List<List<Value>> rows, List<String> steps, ScanCounters.Amount read) {}

  private static Term.Column column(int id, String name, String type) {
    return new Term.Column(Types.NestedField.optional(id, name, Types.fromPrimitiveString(type)));
  }

  @BeforeAll
  static void loadTwiceIntoFourBuckets(@TempDir Path folder) {
    Schema schema = new Schema(ALL.stream().map(Term.Column::field).toList());
    Layout layout =
        new Layout(
            0, List.of(USER), 4, List.of(new SortColumn(USER, false)), List.of(TIME), GRANULE);
    table =
        new ModelTable(
            folder, new TableDefinition(schema, PartitionSpec.unpartitioned(), layout, Map.of()));
    for (int first : new int[] {0, LOAD_ROWS}) {
      table.append(
          List.of(
              vector(TIME, first, Value::of),
              vector(USER, first, row -> Value.of(row % 10_000)),
              vector(COLOUR, first, row -> Value.of(row % 20_001 == 0 ? "rare" : "c" + row % 3))));
    }
  }

  private static Vector vector(Term.Column column, int first, IntFunction<Value> values) {
    VectorBuilder builder = VectorBuilder.of(column.type());
    IntStream.range(first, first + LOAD_ROWS).mapToObj(values).forEach(builder::appendValue);
    return builder.build();
  }

  private static Filter is(Term.Column column, Value value) {
    return Filter.in(column, ValueSet.of(value));
  }

  private static Run run(Query query) {
    ScanPlan plan = table.plan(query);
    ScanCounters counters = plan.plannedCounters();
    List<List<Value>> rows = Scans.read(List.of(plan.wholeSplit()), counters);
    List<String> steps =
        plan.steps().stream().map(step -> step.step().label() + ": " + step.predicate()).toList();
    return new Run(rows, steps, counters.read());
  }

  @Test
  void aKeyLookupReadsAGranuleOrTwoInEachFileOfOneBucket() {
    Query query = new Query(ALL, is(USER, Value.of(77)));
    Run run = run(query);
    assertThat(run.rows()).hasSize(20);
    assertThat(run.steps()).startsWith("Bucket Filter: user = 77", "Cluster Filter: user = 77");
    assertThat(run.read().files()).isEqualTo(2);
    assertThat(run.read().rows()).isBetween(2L * GRANULE, 4L * GRANULE);
    assertThat(table.plan(query).estimates().isTiny()).isTrue();
  }

  @Test
  void eachKeyOfAListIsSoughtOnlyInItsOwnBucket() {
    List<Value> users = IntStream.range(0, 20).mapToObj(i -> Value.of(77 + 499L * i)).toList();
    ValueSet wanted =
        ValueSet.of(ValueKind.LONG, users).union(ValueSet.between(Value.of(300), Value.of(302)));

    Run run = run(new Query(ALL, Filter.in(USER, wanted)));

    assertThat(run.rows()).hasSize(23 * 20);
    // In each load, about a granule for each key, and one in each bucket for the range.
    assertThat(run.read().rows()).isLessThan(2L * (20 + 4) * GRANULE * 3 / 2);
  }

  @Test
  void aSegmentRangeOpensNoFileOfAnotherLoad() {
    Run run = run(new Query(ALL, Filter.in(TIME, ValueSet.above(Value.of(150_000)))));
    assertThat(run.rows()).hasSize(49_999);
    assertThat(run.steps()).containsExactly("Segment Filter: time > 150000");
    assertThat(run.read().files()).isEqualTo(4);
  }

  @Test
  void aBitmapReadsOnlyTheGranulesOfItsRows() {
    Run run = run(new Query(ALL, is(COLOUR, Value.of("rare"))));
    assertThat(run.rows()).hasSize(10);
    assertThat(run.steps()).contains("Bitmap Filter: colour = 'rare'");
    assertThat(run.read().rows()).isBetween(1L, 10L * GRANULE);
  }

  @Test
  void aDeletedRowThatPassesASelectiveFilterStaysDeleted(@TempDir Path folder) {
    Schema schema = new Schema(TIME.field(), USER.field());
    Layout layout = new Layout(0, List.of(), 1, List.of(), List.of(), 1024);
    ModelTable aged =
        new ModelTable(
            folder, new TableDefinition(schema, PartitionSpec.unpartitioned(), layout, Map.of()));
    // Every granule spans nearly all times, so that only the rows themselves can be tested.
    aged.append(
        List.of(
            vector(TIME, 0, row -> Value.of(row * 7919L % LOAD_ROWS)),
            vector(USER, 0, row -> Value.of(row % 50))));
    aged.delete(is(USER, Value.of(3)), row -> row.get(1).asLong() == 3);

    Filter window = Filter.in(TIME, ValueSet.between(Value.of(50_000), Value.of(50_999)));
    Split split = aged.plan(new Query(List.of(USER), window)).wholeSplit();
    assertThat(Scans.read(List.of(split), new ScanCounters()))
        .hasSize(980)
        .doesNotContain(List.of(Value.of(3)));
  }

  @Test
  void aGroupedCountOfBitmapColumnsReadsNoData() {
    Aggregation counts =
        new Aggregation(
            List.of(COLOUR), List.of(new Aggregation.Call(Aggregation.Function.COUNT, null)));
    Filter notFirst = Filter.in(COLOUR, ValueSet.of(Value.of("c0")).otherValues());
    Run run = run(new Query(ALL, notFirst).withAggregation(counts));
    assertThat(run.rows()).hasSize(3).contains(List.of(Value.of("rare"), Value.of(10)));
    assertThat(run.read()).isEqualTo(ScanCounters.Amount.NONE);
  }

  @Test
  void theGreatestValueComesFromBoundsAlone() {
    Aggregation latest =
        new Aggregation(List.of(), List.of(new Aggregation.Call(Aggregation.Function.MAX, TIME)));
    Run run = run(new Query(ALL, Filter.TRUE).withAggregation(latest));
    assertThat(run.rows()).containsExactly(List.of(Value.of(2 * LOAD_ROWS - 1)));
    assertThat(run.read()).isEqualTo(ScanCounters.Amount.NONE);
  }

  @Test
  void aTopNStopsOnceNoGranuleCanHoldABetterRow() {
    Run run = run(new Query(ALL, Filter.TRUE).withTopN(List.of(new SortKey(TIME, true, false)), 2));
    assertThat(run.rows().stream().map(row -> row.get(0).asLong()))
        .containsExactly(199_999L, 199_998L);
    assertThat(run.read().rows()).isLessThanOrEqualTo(12L * GRANULE);
  }

  /** The index finds as many rows as the first granule has, in which alone every row passes. */
  @Test
  void rowsThatASortedIndexFindsStillMeetTheOtherFilters(@TempDir Path folder) {
    IndexDefinition byUser =
        new IndexDefinition(
            "by_user", SortedOptions.KIND, Map.of(), List.of(StoredTerm.column(2)), List.of());
    ModelTable small =
        new ModelTable(
            folder,
            new TableDefinition(
                new Schema(TIME.field(), USER.field()),
                PartitionSpec.unpartitioned(),
                new Layout(0, List.of(), 1, List.of(), List.of(), 8),
                Map.of(IndexDefinition.PROPERTY, IndexDefinition.format(List.of(byUser)))));
    long[] times = LongStream.range(0, 64).map(row -> row < 8 || row % 8 != 3 ? 1 : 0).toArray();
    long[] users = LongStream.range(0, 64).map(row -> row % 8).toArray();
    small.append(List.of(new LongVector(64, null, times), new LongVector(64, null, users)));

    Filter both = Filter.and(List.of(is(USER, Value.of(3)), is(TIME, Value.of(1))));
    ScanPlan plan = small.plan(new Query(List.of(TIME), both));

    assertThat(plan.steps().stream().map(step -> step.step().label()))
        .contains("Index Scan: by_user");
    assertThat(Scans.read(List.of(plan.wholeSplit()), new ScanCounters()))
        .containsExactly(List.of(Value.of(1)));
  }

  @Test
  void aLimitReadsOneGranule() {
    Run run = run(new Query(ALL, Filter.TRUE).withLimit(5));
    assertThat(run.rows()).hasSize(5);
    assertThat(run.read().rows()).isEqualTo(GRANULE);
  }

  @Test
  void aBroadScanIsCutIntoSplitsOfAboutEqualSize() {
    ScanPlan plan = table.plan(new Query(ALL, Filter.TRUE));
    List<Split> splits = plan.splits(3);
    assertThat(plan.estimates().isTiny()).isFalse();
    assertThat(splits.stream().map(s -> Scans.read(List.of(s), new ScanCounters()).size()))
        .hasSize(3)
        .allSatisfy(rows -> assertThat(rows).isBetween(60_000, 73_000));
  }
}
