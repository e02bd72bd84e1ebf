package dev.winnow.writer.race;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.api.Row;
import dev.winnow.api.TableReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has processes append to one table at once, and checks that each acknowledged commit is there once
 * and whole. The table must be empty, and have the one column {@code id BIGINT}. This package names
 * no class of Iceberg, so it runs on the bundle too.
 *
 * @param hadoop settings for the location's file system
 */
public record CommitRace(String location, Map<String, String> hadoop) {
  /** Runs the race, and returns how many commits were acknowledged. */
  public int run(int processes, int commitsEach, int killsEach)
      throws InterruptedException, ExecutionException {
    CountDownLatch ready = new CountDownLatch(processes);
    List<Racer> racers =
        IntStream.range(0, processes)
            .mapToObj(number -> new Racer(this, number, commitsEach, killsEach, ready))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(processes);
    try {
      for (Future<Void> racer : threads.invokeAll(racers)) {
        racer.get();
      }
    } finally {
      threads.shutdownNow();
      racers.forEach(Racer::kill);
    }
    Map<Long, Long> rowsByCommit = rowsByCommit();
    racers.forEach(racer -> racer.check(rowsByCommit));
    assertThat(rowsByCommit).as("rows that no writer wrote").isEmpty();
    return racers.stream().mapToInt(Racer::acknowledged).sum();
  }

  private Map<Long, Long> rowsByCommit() {
    try (Stream<Row> rows = TableReader.open(location, hadoop).scan()) {
      List<Long> ids = rows.map(row -> row.get("id", Long.class)).toList();
      assertThat(ids).doesNotHaveDuplicates();
      return ids.stream()
          .collect(
              Collectors.groupingBy(id -> id / Appender.ROWS, HashMap::new, Collectors.counting()));
    }
  }

  /** Takes a location, the processes, the commits and kills of each, and settings as key=value. */
  public static void main(String[] arguments) throws InterruptedException, ExecutionException {
    int commits =
        new CommitRace(arguments[0], Appender.settings(arguments, 4))
            .run(
                Integer.parseInt(arguments[1]),
                Integer.parseInt(arguments[2]),
                Integer.parseInt(arguments[3]));
    System.out.println(commits + " commits, all checks passed");
  }
}
