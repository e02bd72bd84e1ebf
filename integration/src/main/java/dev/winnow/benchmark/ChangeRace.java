package dev.winnow.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Times statements that change tables, and what many of them do to the speed of queries. */
final class ChangeRace {
  private static final String WINNOW = "winnow";
  private static final String INPUT = "change_input";

  private final Race race;
  private final Workload workload;
  private final Path inputs;

  ChangeRace(Race race, Workload workload, Path inputs) throws IOException {
    this.race = race;
    this.workload = workload;
    this.inputs = inputs;
    FileUtils.deleteDirectory(inputs.toFile());
    for (Path location :
        race.engines().values().stream()
            .flatMap(engine -> workload.tables().stream().map(engine::location))
            .distinct()
            .toList()) {
      new Backup(location).make();
    }
  }

  void time(List<Change> changes, int warmup, int runs, Report report) {
    report.header("median, ms");
    for (Change change : changes) {
      for (int run = 0; run < warmup; run++) {
        lap(change, race.engines());
      }
      report.row(change.name(), Race.median(() -> lap(change, race.engines()), runs));
    }
    race.lap(workload.check());
  }

  /** Changes Winnow's tables many times, and then races them against their first snapshots. */
  void age(List<Change> changes, int times, List<Query> queries, PrintWriter out) {
    Engine winnow =
        Objects.requireNonNull(race.engines().get(WINNOW), "--age needs the engine winnow");
    Race fresh =
        new Race(
            Map.of("fresh", new Pinned(winnow, workload.tables())), race.tables(), race.random());
    Race aged = new Race(Map.of(WINNOW, winnow), race.tables(), race.random());
    Report report = new Report(out, List.of(WINNOW, "fresh"));
    double[] millis = new double[times];
    Arrays.setAll(
        millis,
        run ->
            changes.stream()
                .flatMap(change -> lap(change, aged.engines()).values().stream())
                .mapToDouble(time -> time)
                .sum());
    out.printf(
        "%nEach round of changes, ms: %s%n",
        Arrays.stream(millis).mapToLong(Math::round).boxed().toList());
    report.header("after " + times + " rounds, ms");
    for (Query query : queries) {
      Supplier<Map<String, Double>> both =
          () -> {
            Map<String, Double> lap = new HashMap<>(fresh.lap(query));
            lap.putAll(aged.lap(query));
            return lap;
          };
      Race.median(both, query.broad() ? 1 : 10);
      report.row(query.name(), Race.median(both, query.broad() ? 3 : 11));
    }
  }

  /** Each engine's time in milliseconds to make the same change. */
  private Map<String, Double> lap(Change change, Map<String, Engine> engines) {
    String constant = race.freshConstant();
    String input = inputs.resolve(UUID.randomUUID().toString()).toString();
    List<Map.Entry<String, Engine>> order = new ArrayList<>(engines.entrySet());
    Collections.shuffle(order, race.random());
    if (!change.input().isEmpty()) {
      order
          .get(0)
          .getValue()
          .spark()
          .sql(change.input().replace("{r}", constant))
          .write()
          .parquet(input);
    }
    Map<String, Double> times = new HashMap<>();
    for (Map.Entry<String, Engine> entry : order) {
      String text = entry.getKey().startsWith(WINNOW) ? change.statement() : change.peers();
      Engine engine = Race.ready(entry.getValue(), new Query(change.name(), text, false));
      if (!change.input().isEmpty()) {
        engine.spark().read().parquet(input).createOrReplaceTempView(INPUT);
      }
      long start = System.nanoTime();
      engine
          .spark()
          .sql(race.bind(text.replace("{r}", constant).replace("{input}", INPUT), engine))
          .collectAsList();
      times.put(entry.getKey(), (System.nanoTime() - start) / 1e6);
    }
    return times;
  }

  /** Winnow's tables at the snapshots that they have now. */
  private static final class Pinned implements Engine {
    private final Engine winnow;
    private final Map<Table, Long> snapshots = new HashMap<>();

    Pinned(Engine winnow, List<Table> tables) {
      this.winnow = winnow;
      tables.forEach(
          table ->
              snapshots.put(
                  table,
                  winnow
                      .spark()
                      .sql(
                          "SELECT snapshot_id FROM "
                              + winnow.reference(table)
                              + ".snapshots WHERE is_current")
                      .first()
                      .getLong(0)));
    }

    @Override
    public SparkSession spark() {
      return winnow.spark();
    }

    @Override
    public Path location(Table table) {
      return winnow.location(table);
    }

    @Override
    public String definition(Table table) {
      return winnow.definition(table);
    }

    @Override
    public void append(Table table, Dataset<Row> batch) {
      throw new UnsupportedOperationException("A past snapshot cannot be written to");
    }

    @Override
    public String reference(Table table) {
      return winnow.reference(table) + " VERSION AS OF " + snapshots.get(table);
    }
  }
}
