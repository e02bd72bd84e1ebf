package dev.winnow.spark.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalyst.Seqs;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class VectorColumnTest {
  private static final String ROWS =
      """
      SELECT id % 2 = 0 a, CAST(id AS TINYINT) b, CAST(-id AS SHORT) c, CAST(id AS INT) d, id / 3F e,
        CAST(id / 7 AS FLOAT) f, CAST(id / 7 AS DECIMAL(9, 2)) g, CAST(pow(-9, id) AS DECIMAL(38, 3)) h,
        repeat('é', CAST(id AS INT)) i, CAST(hex(id) AS BINARY) j, timestamp_micros(id) k,
        make_ym_interval(0, CAST(id AS INT)) l, array(array(id, NULL), NULL, array()) m,
        map(id, named_struct('x', IF(id > 3, 'y', NULL))) n, parse_json(concat('{"a":', id, '}')) o
      FROM range(30)
      """;

  @Test
  void everyTypeComesBackFromAVectorAsItWent() {
    String table = SharedSpark.freshTable();
    String rows = "SELECT r.* FROM range(40) x LEFT JOIN (" + ROWS + ") r ON x.id = r.d";
    String reference = SharedSpark.reference(rows);
    SharedSpark.sql("CREATE TABLE %s USING winnow AS SELECT * FROM %s", table, reference);
    String columns = "SELECT * EXCEPT (o), to_json(o) FROM {t}";

    SharedSpark.assertSameRows(columns, table, reference);

    // Without Winnow's strategy even a tiny scan is read through column vectors.
    Dataset<Row> columnar = SharedSpark.on(table, columns);
    columnar.queryExecution().optimizedPlan();
    SharedSpark.spark().experimental().extraStrategies_$eq(Seqs.of(List.of()));
    assertThat(columnar.queryExecution().executedPlan().toString()).contains("ColumnarToRow");
    SharedSpark.assertSameRows(columns, columnar, SharedSpark.on(reference, columns));
  }
}
