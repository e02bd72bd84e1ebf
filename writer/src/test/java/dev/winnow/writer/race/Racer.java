package dev.winnow.writer.race;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One place in a race: runs an {@link Appender}, and another each time that it has killed one. */
final class Racer implements Callable<Void> {
  private static final long COMMITS_OF_A_RACER = 1L << 32;

  private final CommitRace race;
  private final int commits;
  private final int kills;
  private final CountDownLatch ready;
  private final Random random;
  private final List<Long> acknowledged = new ArrayList<>();
  private final List<Long> interrupted = new ArrayList<>();
  private long next;
  private volatile ProcessHandle running;

  Racer(CommitRace race, int number, int commits, int kills, CountDownLatch ready) {
    this.race = race;
    this.commits = commits;
    this.kills = kills;
    this.ready = ready;
    this.random = new Random(number);
    this.next = number * COMMITS_OF_A_RACER;
  }

  @Override
  public Void call() throws IOException, InterruptedException {
    try {
      while (acknowledged.size() < commits) {
        runProcess();
      }
    } finally {
      ready.countDown();
    }
    return null;
  }

  int acknowledged() {
    return acknowledged.size();
  }

  /** Sends SIGKILL. Unlike {@link Process}, a handle leaves the output to be read to its end. */
  void kill() {
    if (running != null) {
      running.destroyForcibly();
    }
  }

  /** Takes this racer's commits out of the table's. */
  void check(Map<Long, Long> rowsByCommit) {
    long whole = Appender.ROWS;
    for (long commit : acknowledged) {
      assertThat(rowsByCommit.remove(commit)).as("rows of commit %d", commit).isEqualTo(whole);
    }
    for (long commit : interrupted) {
      assertThat(rowsByCommit.remove(commit)).as("rows of killed %d", commit).isIn(null, whole);
    }
  }

  private void runProcess() throws IOException, InterruptedException {
    int left = commits - acknowledged.size();
    int killsLeft = kills - interrupted.size();
    int killAt = killsLeft == 0 ? -1 : acknowledged.size() + Math.max(2, left / (killsLeft + 1));
    Process process = new ProcessBuilder(command(left)).redirectErrorStream(true).start();
    running = process.toHandle();
    List<String> output = new ArrayList<>();
    long last = System.nanoTime();
    long commitNanos = 0;
    try (BufferedReader lines = process.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.equals(Appender.READY)) {
          ready.countDown();
          ready.await();
          process.getOutputStream().close();
        } else if (line.equals(Appender.COMMITTED + next)) {
          acknowledged.add(next++);
          commitNanos = System.nanoTime() - last;
          last += commitNanos;
        } else {
          output.add(line);
        }
        if (acknowledged.size() == killAt) {
          // Anywhere in the next commit, if that takes as long as this one did.
          TimeUnit.NANOSECONDS.sleep(random.nextLong(commitNanos));
          kill();
        }
      }
    }
    int status = process.waitFor();
    if (killAt >= 0 && acknowledged.size() >= killAt) {
      interrupted.add(next++);
    } else {
      assertThat(status).withFailMessage("%s", String.join("\n", output)).isZero();
      assertThat(acknowledged).hasSize(commits);
    }
  }

  private List<String> command(int count) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Appender.class.getName(),
                race.location(),
                Long.toString(next),
                Integer.toString(count)));
    race.hadoop().forEach((key, value) -> command.add(key + "=" + value));
    return command;
  }
}
