package dev.winnow.spark.types;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.junit.jupiter.api.Test;

class TypesTest {
  private static final String EVERY_TYPE =
      """
      SELECT true AS b, -1Y AS y, 2S AS s, 3 AS i, 4L AS l, 5.5F AS f, 6.5D AS d, 7.25 AS n, CAST(8 AS DECIMAL(38, 9)) AS w,
        'x' AS `text with spaces`, 'É' COLLATE UNICODE_CI AS `名.前`, 'z' COLLATE UTF8_LCASE_RTRIM AS `back``quote`, X'00FF' AS `a,b;(c)`,
        DATE '1582-10-10' AS day, TIMESTAMP '2026-01-01 01:02:03.456789' AS ts, TIMESTAMP_NTZ '2026-01-01 01:02:03' AS ntz,
        INTERVAL '1-2' YEAR TO MONTH AS ym, INTERVAL '3' MONTH AS mo, INTERVAL '4 05' DAY TO HOUR AS dh, INTERVAL '1.5' SECOND AS sec,
        parse_json('{"a": [1]}') AS v, array(map(1Y, named_struct('x.y', array(2S), 'c', 'q' COLLATE UTF8_LCASE))) AS deep
      """;

  @Test
  void everyTypeComesBackAsItDoesFromParquet() {
    String table = freshTable();
    String reference = SharedSpark.reference(EVERY_TYPE);
    sql("CREATE TABLE %s AS %s", table, EVERY_TYPE);
    assertThat(spark().table(table).schema()).isEqualTo(spark().table(reference).schema());
    assertSameRows("SELECT * EXCEPT (v), to_json(v) FROM {t}", table, reference);

    String path = freshPath().toString();
    spark().table(table).write().format("winnow").save(path);
    assertThat(spark().read().format("winnow").load(path).schema())
        .isEqualTo(spark().table(reference).schema());
  }

  @Test
  void charAndVarcharKeepTheirLimitsAtAnyDepth() {
    String table = freshTable();
    String copy = freshTable();
    sql("CREATE TABLE %s (c CHAR(3), l ARRAY<VARCHAR(2)>)", table);
    sql("INSERT INTO %s VALUES ('a', array('bc'))", table);
    sql("CREATE TABLE %s AS SELECT * FROM %s", copy, table);
    assertThat(Tables.rows("DESCRIBE %s", copy))
        .isEqualTo("[c,char(3),null] [l,array<varchar(2)>,null]");
    assertThat(Tables.rows("SELECT c, l[0] FROM %s WHERE c = 'a'", copy)).isEqualTo("[a  ,bc]");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES ('a', array('bcd'))", copy))
        .hasMessageContaining("EXCEED_LIMIT_LENGTH");

    sql("ALTER TABLE %s ALTER COLUMN c TYPE VARCHAR(5)", copy);
    sql("INSERT INTO %s VALUES ('abcde', NULL)", copy);
    assertThat(Tables.rows("SELECT c FROM %s", copy)).isEqualTo("[a  ] [abcde]");
  }

  @Test
  void userDefinedTypesAndFieldMetadataSurvive() {
    Metadata unit = new MetadataBuilder().putString("unit", "m").build();
    StructType schema = new StructType().add("point", new PointType(), true, unit);
    String path = freshPath().toString();
    spark()
        .createDataFrame(List.of(RowFactory.create(new Point(1, 2))), schema)
        .write()
        .format("winnow")
        .save(path);

    Dataset<Row> read = spark().read().format("winnow").load(path);
    assertThat(read.schema()).isEqualTo(schema);
    assertThat(read.first().get(0)).isEqualTo(new Point(1, 2));
  }

  @Test
  void nestingIsLimited() {
    sql("CREATE TABLE %s (a %sINT%s)", freshTable(), "STRUCT<a: ".repeat(99), " >".repeat(99));
    assertThatThrownBy(
            () ->
                sql(
                    "CREATE TABLE %s (a %sINT%s)",
                    freshTable(), "ARRAY<".repeat(101), " >".repeat(101)))
        .hasMessageContaining("100 levels");
  }

  public record Point(int x, int y) implements Serializable {}

  /** A type that a library would define. */
  public static final class PointType extends UserDefinedType<Point> {
    private static final long serialVersionUID = 1L;

    @Override
    public DataType sqlType() {
      return StructType.fromDDL("x INT NOT NULL, y INT");
    }

    @Override
    public Object serialize(Point point) {
      return new GenericInternalRow(new Object[] {point.x(), point.y()});
    }

    @Override
    public Point deserialize(Object row) {
      return new Point(((InternalRow) row).getInt(0), ((InternalRow) row).getInt(1));
    }

    @Override
    public Class<Point> userClass() {
      return Point.class;
    }
  }
}
