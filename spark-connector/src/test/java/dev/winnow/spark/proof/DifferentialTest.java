package dev.winnow.spark.proof;

import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.withSettings;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.winnow.reader.Estimates;
import dev.winnow.spark.Answer;
import dev.winnow.spark.catalyst.plan.JoinOrder;
import dev.winnow.spark.proof.RandomQueries.Query;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Random schemas, layouts, indexes, data, changes and queries, against unpruned Parquet. The system
 * properties {@code seed} and {@code tables} choose the first seed and how many to run.
 */
class DifferentialTest {
  private static final long FIRST_SEED = Long.getLong("seed", 1);
  private static final int TABLES = Integer.getInteger("tables", 8);
  private static final int QUERIES_FOR_EACH_TABLE = 40;

  /** One task and little compiling. With no codegen at all, Spark gets a collated max wrong. */
  private static final Map<String, String> QUICK_REFERENCE =
      Map.of(
          "spark.sql.codegen.wholeStage", "false",
          "spark.sql.adaptive.enabled", "false",
          "spark.sql.shuffle.partitions", "1",
          "spark.sql.files.minPartitionNum", "1");

  /** Given x = 0, this rule works out 100 / x while planning, in spite of the guard before it. */
  private static final String FOLDS_PAST_GUARDS =
      "org.apache.spark.sql.catalyst.optimizer.ConstantPropagation";

  /** Tables this small would otherwise never be read by tasks. */
  @BeforeAll
  static void leaveRemoteTablesToTasks() {
    System.setProperty(Estimates.REMOTE_PAGES_PROPERTY, "64");
  }

  @AfterAll
  static void restoreTheDefault() {
    System.clearProperty(Estimates.REMOTE_PAGES_PROPERTY);
    System.clearProperty(JoinOrder.ROWS_PROPERTY);
  }

  @TestFactory
  Stream<DynamicTest> randomQueriesGiveTheAnswersOfUnprunedParquet() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + TABLES)
        .mapToObj(
            seed ->
                dynamicTest(
                    "seed " + seed,
                    () -> withSettings(TwinTables.REMOTE_STORAGE, () -> run(seed))));
  }

  private static void run(long seed) {
    Dice dice = new Dice(seed);
    if (seed % 3 == 0) {
      System.setProperty(JoinOrder.ROWS_PROPERTY, "0");
    } else {
      System.clearProperty(JoinOrder.ROWS_PROPERTY);
    }
    boolean ansi = !dice.oneIn(3);
    Map<String, String> settings =
        Map.of(
            "spark.sql.ansi.enabled", Boolean.toString(ansi),
            "spark.sql.optimizer.excludedRules", ansi ? FOLDS_PAST_GUARDS : "",
            "spark.sql.adaptive.enabled", Boolean.toString(!dice.oneIn(4)),
            "spark.sql.autoBroadcastJoinThreshold", dice.of("10m", "-1"),
            "spark.sql.session.timeZone", timeZone(dice),
            "spark.sql.datetime.java8API.enabled", "true");
    withSettings(
        settings,
        () -> {
          TwinTables tables = new TwinTables(dice);
          try {
            tables.create();
            for (int changes = dice.below(5); changes > 0; changes--) {
              tables.change();
            }
            withSettings(
                Map.of("spark.sql.session.timeZone", timeZone(dice)), () -> compare(tables, ansi));
          } catch (Exception | AssertionError e) {
            throw new AssertionError(
                "seed %d, %s%n%s".formatted(seed, settings, tables.history()), e);
          }
          tables.drop();
        });
  }

  private static String timeZone(Dice dice) {
    return dice.of("UTC", "UTC", "America/New_York", "Asia/Kathmandu");
  }

  private static void compare(TwinTables tables, boolean ansi) {
    RandomQueries queries = tables.finish(ansi);
    Map<Query, Answer> expected = new LinkedHashMap<>();
    withSettings(
        QUICK_REFERENCE,
        () -> {
          while (expected.size() < QUERIES_FOR_EACH_TABLE) {
            expected.computeIfAbsent(
                queries.draw(), query -> answer(tables.onParquet(query.text()), query.ordered()));
          }
        });
    expected.forEach(
        (query, answer) ->
            answer(tables.onWinnow(query.text()), query.ordered())
                .assertEqualTo(answer, query.text()));
  }

  private static Answer answer(String query, boolean ordered) {
    try {
      Answer answer = Answer.of(spark().sql(query));
      return ordered ? answer : answer.sorted();
    } catch (Exception e) {
      throw new AssertionError("Failed: " + query, e);
    }
  }
}
