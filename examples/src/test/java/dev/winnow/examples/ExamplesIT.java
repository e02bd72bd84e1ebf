package dev.winnow.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs each Java example on the packaged bundle, and checks what it prints. */
class ExamplesIT {
  private static final String[] NO_ARGUMENTS = {};
  private static final PrintStream CONSOLE = System.out;
  private static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream();

  /** One stream serves all, since Scala keeps the first that it sees. */
  @BeforeAll
  static void capture() {
    System.setOut(new PrintStream(PRINTED, true, UTF_8));
  }

  @AfterAll
  static void release() {
    System.setOut(CONSOLE);
  }

  @BeforeEach
  void forget() {
    PRINTED.reset();
  }

  @Test
  void batchEtlCleansTheRowsAndCountsARepeatedDayOnce() throws IOException {
    BatchEtl.main(NO_ARGUMENTS);

    assertThat(shownRows())
        .containsExactly(
            "2026-03-01 DE 24950 137475.00",
            "2026-03-01 FR 25000 637500.00",
            "2026-03-02 DE 24950 137475.00",
            "2026-03-02 FR 25000 637500.00");
    assertThat(numbers("has (\\d+) orders")).containsExactly(20L);
    assertThat(numbers("reading (\\d+) rows")).singleElement().matches(rows -> rows <= 4096);
  }

  @Test
  void changeFeedEndsWithTheLatestChangeOfEachKey() throws IOException {
    ChangeFeed.main(NO_ARGUMENTS);

    assertThat(shownRows())
        .containsExactly("1 ada@example.org 6", "3 cy@example.com 3", "4 di@example.com 8");
  }

  @Test
  void logSearchFindsItsLinesInAFewGranules() throws IOException {
    LogSearch.main(NO_ARGUMENTS);

    assertThat(numbers("(\\d+) found")).containsExactly(1L, 2L, 5L, 1L);
    assertThat(numbers("(\\d+) of 500000")).hasSize(4).allMatch(rows -> rows <= 10_000);
  }

  /** The rows that {@code show} printed, with spaces between their values. */
  private static List<String> shownRows() {
    return PRINTED
        .toString(UTF_8)
        .lines()
        .filter(line -> line.startsWith("|"))
        .skip(1)
        .map(line -> line.replaceAll("[| ]+", " ").strip())
        .toList();
  }

  private static List<Long> numbers(String pattern) {
    return Pattern.compile(pattern)
        .matcher(PRINTED.toString(UTF_8))
        .results()
        .map(match -> Long.valueOf(match.group(1)))
        .toList();
  }
}
