package dev.winnow.benchmark;

import dev.winnow.stores.S3Proxy;
import dev.winnow.stores.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps every engine's tables on an S3 server on loopback, and times queries with slow requests.
 */
final class S3Race implements AutoCloseable {
  private final S3Server server;
  private final S3Proxy proxy;
  private final Duration latency;

  /**
   * Must come before the first session. From then on a path with no scheme is one in the bucket.
   */
  S3Race(Path folder, Duration latency) throws IOException, InterruptedException {
    this.latency = latency;
    server = new S3Server(folder.resolve("server"));
    proxy = new S3Proxy(server.port());
    Map<String, String> settings = new HashMap<>(S3Server.settings(proxy.port()));
    settings.putAll(S3Server.CREDENTIALS);
    settings.put("fs.defaultFS", S3Server.BUCKET);
    // What Hadoop recommends for Parquet. Winnow chooses for itself.
    settings.put("fs.s3a.experimental.input.fadvise", "random");
    settings.forEach((name, value) -> System.setProperty("spark.hadoop." + name, value));
  }

  /** A cold run comes after the engines have dropped all that they had cached of the tables. */
  void time(Race race, List<Query> queries, int warmup, int runs, Report report) {
    List<Map<String, Double>> cold = new ArrayList<>();
    List<Map<String, Double>> warm = new ArrayList<>();
    for (Query query : queries) {
      for (int left = warmup; left > 0; left--) {
        race.lap(query);
      }
    }
    proxy.delay(latency);
    report.header("warm, median ms");
    for (Query query : queries) {
      warm.add(race.median(query, runs));
      report.row(query.name(), warm.get(warm.size() - 1));
    }
    report.summary("warm, geometric mean", warm, Report.Summary.GEOMETRIC_MEAN);
    report.header("cold, ms");
    for (Query query : queries) {
      race.engines().values().forEach(engine -> race.tables().forEach(engine::forget));
      cold.add(race.lap(query));
      report.row(query.name(), cold.get(cold.size() - 1));
    }
    report.summary("cold, geometric mean", cold, Report.Summary.GEOMETRIC_MEAN);
  }

  @Override
  public void close() throws IOException {
    try (server) {
      proxy.close();
    }
  }
}
