package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The session of a submitted job, with its checks. */
public record Job(SparkSession spark) {
  static Job start(SparkSession.Builder builder) {
    assertThatThrownBy(
            () -> ClassLoader.getSystemClassLoader().loadClass("dev.winnow.spark.WinnowCatalog"))
        .isInstanceOf(ClassNotFoundException.class);
    return new Job(builder.getOrCreate());
  }

  List<Row> sql(String statement) {
    return spark.sql(statement).collectAsList();
  }

  /** Checks that a query over <code>{t}</code> has rows, and the same ones on both tables. */
  public void assertSameRows(String query, String table, String reference) {
    assertThat(sql(query.replace("{t}", table)))
        .as("%s on %s", query, table)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(sql(query.replace("{t}", reference)));
  }

  void finish() {
    spark.stop();
    System.out.println(Bundle.FINISHED);
  }
}
