package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.SharedCache;
import dev.winnow.stores.Cluster.Store;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of query asks of S3, on a table of eight files. The docs quote these limits. */
@ExtendWith(Cluster.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RequestCountsIT {
  private static final int ROWS = 1_000_000;

  /** The known version, the hint, and both names of the next version. */
  private static final int FRESHNESS = 4;

  private static final Duration QUIET = Duration.ofMillis(120);

  private Cluster cluster;
  private Events events;

  @BeforeAll
  void load(Cluster shared) {
    cluster = shared;
    events = new Events(cluster.session(Store.S3));
    events.create("counted", "");
    events.sql("INSERT INTO counted " + Events.rows(0, ROWS / 2));
    events.sql("INSERT INTO counted " + Events.rows(ROWS / 2, ROWS));
    cluster.proxy.gather(QUIET);
  }

  @AfterAll
  void stopDelaying() {
    cluster.proxy.delay(Duration.ZERO);
  }

  /**
   * The limits are round trips, requests and kilobytes: cold, then warm. They allow for a second
   * check.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT count(*) FROM {t}                                          |  7 | 13 |   40 | 2 |  8 |    5
          SELECT count(*) FROM {t} WHERE country = 'c7'                     |  9 | 29 |  800 | 2 |  8 |    5
          SELECT * FROM {t} WHERE user_id = 42                              | 10 | 27 | 1000 | 3 | 18 |  250
          SELECT * FROM {t} WHERE trace IN (hex(xxhash64(7L)), 'a', 'b')    | 12 | 43 | 4000 | 3 | 13 |  150
          SELECT id FROM {t} WHERE message LIKE '%Fault123000Exc%'          | 12 | 33 | 1000 | 3 | 10 |   20
          SELECT * FROM {t} WHERE country = 'c7' ORDER BY ts DESC LIMIT 5   | 14 | 51 | 4500 | 4 | 20 | 2000
          SELECT sum(amount) FROM {t}                                       |  9 | 29 | 4500 | 3 | 16 | 2000
          """)
  void aQueryTakesFewRoundTripsAndListsNothing(
      String query,
      int coldRounds,
      int coldRequests,
      int coldKilobytes,
      int warmRounds,
      int warmRequests,
      int warmKilobytes) {
    SparkSession.setActiveSession(events.spark());
    // The first run loads the classes, and connects.
    events.assertSame(query, "counted", Events.rows(0, ROWS));
    SharedCache.clear();
    // Another Hadoop setting makes the session open its tables anew.
    events.spark().conf().set("test.query", query);
    assertCosts(cost(query), coldRounds, coldRequests, coldKilobytes);
    assertCosts(cost(query), warmRounds, warmRequests, warmKilobytes);
  }

  /**
   * A machine that stalls between Spark's two loads of the table makes the second one check too.
   */
  @Test
  void aWarmQueryChecksForChangesInOneRoundTripAndMissesNone() {
    SparkSession.setActiveSession(events.spark());
    cluster.proxy.delay(Duration.ZERO);
    events.sql("CREATE TABLE fresh USING winnow AS SELECT 1 AS id");
    cluster.proxy.gather(QUIET);
    assertThat(
            Stream.generate(() -> cost("SELECT count(*) FROM fresh"))
                .limit(20)
                .anyMatch(
                    requests -> requests.size() == FRESHNESS && Request.rounds(requests) == 1))
        .isTrue();

    Dataset<Row> analysed = events.spark().sql("SELECT id FROM fresh");
    SparkSession other = cluster.session(Store.S3);
    S3Server.settings(cluster.server.port()).forEach(other.conf()::set);
    other.sql("INSERT INTO fresh VALUES (2)");
    assertThat(analysed.collectAsList()).hasSize(2);
  }

  private List<Request> cost(String query) {
    return cluster.proxy.record(() -> events.sql(query.replace("{t}", "counted")));
  }

  private static void assertCosts(List<Request> requests, int rounds, int count, int kilobytes) {
    assertThat(requests).noneMatch(Request::isListing).hasSizeBetween(FRESHNESS, count);
    assertThat(requests)
        .filteredOn(request -> request.method().equals("HEAD"))
        .allMatch(request -> request.target().endsWith(".metadata.json"));
    assertThat(Request.rounds(requests)).as("rounds of %s", requests).isLessThanOrEqualTo(rounds);
    assertThat(Request.bytes(requests)).isLessThanOrEqualTo(1000L * kilobytes);
  }
}
