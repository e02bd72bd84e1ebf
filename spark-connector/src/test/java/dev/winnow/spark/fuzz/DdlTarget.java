package dev.winnow.spark.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalyst.parser.IndexClause;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;

/** A statement, which is parsed and never run, and the text of an inline index. */
final class DdlTarget implements Target {
  private final String table = SharedSpark.freshTable();
  private final SparkSession spark = SharedSpark.spark();

  @Override
  public List<byte[]> seeds() {
    SharedSpark.sql("CREATE TABLE %s (a INT, s STRING, d DATE) PARTITIONED BY (d)", table);
    return Stream.of(
            "CREATE TABLE IF NOT EXISTS winnow.db.n (a INT PRIMARY KEY, `s``` STRING, INDEX i (a, lower(s) DESC) TYPE set(10) GRANULARITY 2) USING winnow PARTITIONED BY (bucket(4, a)) CLUSTER BY (s) TBLPROPERTIES (x = 'y')",
            "CREATE OR REPLACE TABLE winnow.db.n (CONSTRAINT k PRIMARY KEY (a, b) NOT ENFORCED RELY) CLUSTER BY (a) CLUSTERED BY (a) INTO 2 BUCKETS AS SELECT 1 a, 2 b;",
            "/* c */ CREATE TABLE winnow.db.n LIKE {t} USING winnow TBLPROPERTIES (x = 1)",
            "CREATE INDEX IF NOT EXISTS i ON TABLE {t} USING sorted (a DESC, s.x[0]) INCLUDE (d) OPTIONS (hashed = 'true', 'k' 1)",
            "ALTER TABLE {t} ADD INDEX i s.type TYPE ngrambf_v1(3, 256, 2, 0) GRANULARITY 4",
            "ALTER TABLE {t} MATERIALIZE INDEX i IN PARTITION (d = DATE '2026-01-01')",
            "ALTER TABLE {t} REPLACE PARTITION FIELD d WITH truncate(3, s)",
            "ALTER TABLE {t} ADD CONSTRAINT k UNIQUE (a)",
            "DROP INDEX IF EXISTS `i` ON {t} -- gone",
            "SHOW INDEXES ON {t}")
        .map(statement -> statement.getBytes(UTF_8))
        .toList();
  }

  @Override
  public boolean accepts(byte[] input) {
    SparkSession.setActiveSession(spark);
    String text = new String(input, UTF_8).replace("{t}", table);
    // A name with a slash is a path, at which the parser would look for a table. A variable may
    // hold one.
    if (text.replace("/* c */", "").contains("/") || text.contains("${")) {
      return false;
    }
    isParsed(() -> IndexClause.parseAll(text.substring(Math.max(0, text.indexOf("INDEX")))));
    return isParsed(() -> spark.sessionState().sqlParser().parsePlan(text));
  }

  /** A refusal must be an error of Spark's, or one of ours that says what is wrong. */
  private static boolean isParsed(Callable<?> parser) {
    try {
      parser.call();
      return true;
    } catch (Exception e) {
      boolean isOurs = e.getStackTrace()[0].getClassName().startsWith("dev.winnow.");
      boolean isRefusal =
          e instanceof IllegalArgumentException || e instanceof UnsupportedOperationException;
      if (e instanceof SparkThrowable || (isOurs && isRefusal)) {
        return false;
      }
      throw new AssertionError(e);
    }
  }
}
