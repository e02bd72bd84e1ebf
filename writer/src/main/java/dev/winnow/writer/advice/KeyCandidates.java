package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.cut.PartitionValues;
import dev.winnow.writer.history.ScanUse;
import dev.winnow.writer.sample.Sample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;

/** The keys that might suit a workload, as far as the table's own rules allow them. */
final class KeyCandidates {
  private static final int MAX_COLUMNS = 8;
  private static final int MAX_CLUSTERING_COLUMNS = 3;
  private static final double BYTES_A_BUCKET = 128 << 20;
  private static final int BUCKETS_A_CORE = 4;
  private static final int MIN_VALUES_A_BUCKET = 8;
  private static final int MAX_BUCKETS = 4096;

  /** A bucket or a partition with fewer granules makes files that cost more than they skip. */
  private static final int MIN_GRANULES = 16;

  private static final int MAX_PARTITIONS = 2000;

  private final Workload workload;
  private final Placement present;
  private final List<Term.Column> ordering;
  private final List<List<Term.Column>> distributions = new ArrayList<>();
  private final Map<PartitionSpec, Integer> partitionCounts = new LinkedHashMap<>();

  /** Takes the fields whose values the engine holds equal only if their bytes are. */
  KeyCandidates(Workload workload, IntPredicate comparesBytes) {
    this.workload = workload;
    this.present = Placement.of(workload.sample().table());
    this.ordering =
        mostUsed(KeyCandidates::narrowing).stream()
            .filter(c -> comparesBytes.test(c.fieldId()))
            .toList();
    PrimaryKey primaryKey = workload.sample().table().primaryKey();
    Stream<List<Term.Column>> single = mostUsed(this::spreading).stream().map(List::of);
    Stream<List<Term.Column>> whole =
        workload.questions().stream()
            .flatMap(question -> question.demand().use().joins().stream())
            .filter(join -> join.isShuffled() && join.columns().size() > 1)
            .map(join -> inOrderOfHashing(join.columns()))
            .distinct()
            .limit(MAX_COLUMNS);
    Stream.concat(single, whole)
        .filter(key -> key.stream().allMatch(c -> comparesBytes.test(c.fieldId()) && isExact(c)))
        .filter(key -> primaryKey == null || primaryKey.columns().containsAll(key))
        .forEach(distributions::add);
    if (present.spec().isUnpartitioned()) {
      ordering.stream().filter(KeyCandidates::isExact).forEach(this::addPartitionings);
    }
  }

  private static Stream<Integer> narrowing(Question question) {
    Stream<Filter.Leaf> leaves =
        Stream.concat(question.filter().leaves(), Stream.ofNullable(question.top()));
    return leaves
        .filter(leaf -> !(leaf instanceof Filter.In) || !leaf.envelope().hasEveryValue())
        .flatMap(leaf -> leaf.term().inputs().stream())
        .map(Term.Column::fieldId);
  }

  private Stream<Integer> spreading(Question question) {
    ScanUse use = question.demand().use();
    Stream<Integer> listed =
        question.required().stream()
            .filter(leaf -> leaf.term() instanceof Term.Column && question.fixes(leaf.term()))
            .map(leaf -> leaf.term().inputs().get(0).fieldId());
    // Shuffles come twice, since only a distribution key can spare them.
    return Stream.of(use.joinColumns(), use.groupColumns(), use.columns(), listed)
        .flatMap(ids -> ids);
  }

  private List<Term.Column> mostUsed(Function<Question, Stream<Integer>> fields) {
    Map<Integer, Double> runs = new LinkedHashMap<>();
    for (Question question : workload.questions()) {
      fields.apply(question).forEach(id -> runs.merge(id, question.runs(), Double::sum));
    }
    return runs.entrySet().stream()
        .sorted(Map.Entry.<Integer, Double>comparingByValue().reversed())
        .map(entry -> Term.Column.of(workload.schema(), entry.getKey()))
        .filter(column -> column.type().isPrimitiveType())
        .limit(MAX_COLUMNS)
        .toList();
  }

  private List<Term.Column> inOrderOfHashing(List<Integer> fields) {
    return fields.stream()
        .map(id -> Term.Column.of(workload.schema(), id))
        .sorted(Comparator.comparing(Term.Column::name, String.CASE_INSENSITIVE_ORDER))
        .toList();
  }

  private static boolean isExact(Term.Column column) {
    return column.type().isPrimitiveType() && !SortableDouble.holds(column.type());
  }

  private void addPartitionings(Term.Column column) {
    Supplier<PartitionSpec.Builder> spec = () -> PartitionSpec.builderFor(workload.schema());
    String name = column.name();
    Type.TypeID type = column.type().typeId();
    if (isTime(column)) {
      // Iceberg names a field so, and no column may have that name.
      if (Stream.of("_day", "_month", "_year")
          .allMatch(suffix -> workload.schema().findField(name + suffix) == null)) {
        Stream.of(spec.get().day(name), spec.get().month(name), spec.get().year(name))
            .forEach(each -> addPartitioning(each.build(), column));
      }
    } else if (type != Type.TypeID.BINARY && type != Type.TypeID.TIME) {
      addPartitioning(spec.get().identity(name).build(), column);
    }
  }

  private void addPartitioning(PartitionSpec spec, Term.Column column) {
    Sample sample = workload.sample();
    Vector values = PartitionValues.of(spec, spec.fields().get(0), sample.column(column));
    DictionaryVector coded = Dictionaries.encode(values, MAX_PARTITIONS);
    boolean hasLongTail =
        spec.fields().get(0).transform().isIdentity()
            && coded != null
            && sample.term(column).distinctInTable() > 2 * coded.dictionary().size();
    if (coded != null && coded.dictionary().size() > 1 && !hasLongTail) {
      partitionCounts.put(spec, coded.dictionary().size());
    }
  }

  /** For each part of the keys, a way to vary it. */
  List<Function<Placement, Stream<Placement>>> variations() {
    return present.layout().orientation() == Orientation.ROW
        ? List.of(this::distributed, this::partitioned)
        : List.of(
            this::clustered, this::extended, this::distributed, this::segmented, this::partitioned);
  }

  /**
   * Ways to declare the order in which rows have come, if queries narrow by it and the keys are
   * new: as the segment key, and at the end of the clustering key.
   */
  List<Function<Placement, Placement>> namingArrivalOrder(Placement keys) {
    Layout layout = keys.layout();
    if (keys.equals(present) || layout.orientation() == Orientation.ROW) {
      return List.of();
    }
    Arrangement stored = Arrangement.present(workload.sample());
    Term.Column rising =
        ordering.stream()
            .filter(column -> !leads(column, layout) && !leads(column, present.layout()))
            .filter(column -> isTime(column) || isTestedForRanges(column))
            .filter(column -> stored.bounds(column).isNarrow())
            .min(Comparator.comparing(column -> !isTime(column)))
            .orElse(null);
    List<Function<Placement, Placement>> ways = new ArrayList<>();
    if (rising != null && layout.segmentKey().isEmpty()) {
      ways.add(each -> each.segmented(List.of(rising)));
    }
    List<SortColumn> key = new ArrayList<>(layout.clusteringKey());
    if (rising != null
        && !key.equals(present.layout().clusteringKey())
        && key.stream().noneMatch(each -> each.column().equals(rising))) {
      key.add(new SortColumn(rising, false));
      ways.add(each -> each.clustered(key));
    }
    return ways;
  }

  private boolean isTestedForRanges(Term.Column column) {
    return workload.questions().stream()
        .anyMatch(question -> question.required(column).isPresent() && !question.fixes(column));
  }

  private static boolean leads(Term.Column column, Layout layout) {
    return !layout.clusteringKey().isEmpty()
        && layout.clusteringKey().get(0).column().equals(column);
  }

  private static boolean isTime(Term.Column column) {
    Type.TypeID type = column.type().typeId();
    return type == Type.TypeID.TIMESTAMP || type == Type.TypeID.DATE;
  }

  private Stream<Placement> clustered(Placement keys) {
    return Stream.concat(
            Stream.of(present.layout().clusteringKey()),
            ordering.stream().map(column -> List.of(new SortColumn(column, false))))
        .map(keys::clustered);
  }

  /** With one more column at any place, and so also in any order of the first two. */
  private Stream<Placement> extended(Placement keys) {
    List<SortColumn> key = keys.layout().clusteringKey();
    List<Placement> longer = new ArrayList<>();
    for (Term.Column column : ordering) {
      List<SortColumn> others = key.stream().filter(each -> !each.column().equals(column)).toList();
      for (int at = 0; at <= others.size() && others.size() < MAX_CLUSTERING_COLUMNS; at++) {
        List<SortColumn> tried = new ArrayList<>(others);
        tried.add(at, new SortColumn(column, false));
        longer.add(keys.clustered(tried));
      }
    }
    return longer.stream();
  }

  private Stream<Placement> distributed(Placement keys) {
    Layout now = present.layout();
    Stream<Placement> others =
        distributions.stream()
            .flatMap(
                key ->
                    bucketCounts(key)
                        .filter(count -> fills(key, count))
                        .map(count -> keys.distributed(key, count)))
            .filter(this::hasFullFiles);
    return Stream.concat(
        Stream.of(keys.distributed(now.distributionKey(), now.bucketCount())), others);
  }

  /** Few values fill buckets unevenly, and suit partitions or a clustering key better. */
  private boolean fills(List<Term.Column> key, int buckets) {
    double values =
        key.stream()
            .mapToDouble(column -> workload.sample().term(column).distinctInTable())
            .reduce(1, (a, b) -> a * b);
    return values >= (double) MIN_VALUES_A_BUCKET * buckets;
  }

  /** A power of two suits any other table's; the counts of those it is joined to may do too. */
  private Stream<Integer> bucketCounts(List<Term.Column> key) {
    Sample sample = workload.sample();
    double wanted =
        Math.max(
            BUCKETS_A_CORE * workload.cores(),
            sample.rowBytes() * (double) sample.tableRows() / BYTES_A_BUCKET);
    double most = Math.min(MAX_BUCKETS, granules() / MIN_GRANULES);
    int own = Integer.highestOneBit((int) Math.max(2, Math.min(2 * wanted - 1, most)));
    Stream<Integer> partners =
        workload.questions().stream()
            .flatMap(question -> question.demand().use().joins().stream())
            .filter(
                join -> join.otherBuckets() > 1 && join.columns().contains(key.get(0).fieldId()))
            .map(join -> join.otherBuckets() * Math.max(1, own / join.otherBuckets()));
    return Stream.concat(partners, Stream.of(own)).distinct();
  }

  private Stream<Placement> segmented(Placement keys) {
    return Stream.concat(Stream.of(present.layout().segmentKey()), ordering.stream().map(List::of))
        .map(keys::segmented);
  }

  private Stream<Placement> partitioned(Placement keys) {
    Stream<Placement> others =
        partitionCounts.keySet().stream()
            .map(spec -> new Placement(spec, keys.layout()))
            .filter(this::hasFullFiles);
    return Stream.concat(Stream.of(new Placement(present.spec(), keys.layout())), others);
  }

  private boolean hasFullFiles(Placement keys) {
    Integer partitions = partitionCounts.get(keys.spec());
    return partitions == null
        || granules() / partitions / keys.layout().bucketCount() >= MIN_GRANULES;
  }

  private double granules() {
    return (double) workload.sample().tableRows() / present.layout().granularity();
  }
}
