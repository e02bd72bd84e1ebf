package dev.winnow.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.jdk.javaapi.CollectionConverters;

/** A query's column types and rows as text, which tells -0.0 from 0.0 and compares byte arrays. */
public record Answer(List<String> types, List<String> rows) {
  private static final int ROWS_SHOWN = 5;

  public static Answer of(Dataset<Row> query) {
    return new Answer(
        Arrays.stream(query.schema().fields()).map(f -> f.dataType().catalogString()).toList(),
        query.collectAsList().stream().map(Answer::text).toList());
  }

  public Answer sorted() {
    return new Answer(types, rows.stream().sorted().toList());
  }

  public void assertEqualTo(Answer expected, String description) {
    assertThat(types).as("%s", description).isEqualTo(expected.types);
    if (!rows.equals(expected.rows)) {
      throw new AssertionError(
          "%s%n%d rows, expected %d%nmissing: %s%nunexpected: %s"
              .formatted(
                  description,
                  rows.size(),
                  expected.rows.size(),
                  expected.firstNotIn(this),
                  firstNotIn(expected)));
    }
  }

  private List<String> firstNotIn(Answer other) {
    List<String> left = new ArrayList<>(rows);
    other.rows.forEach(left::remove);
    return left.subList(0, Math.min(ROWS_SHOWN, left.size()));
  }

  private static String text(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size())
          .mapToObj(i -> text(row.get(i)))
          .collect(joining(", ", "(", ")"));
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map).entrySet().stream()
          .map(entry -> text(entry.getKey()) + ": " + text(entry.getValue()))
          .sorted()
          .collect(joining(", ", "{", "}"));
    } else if (value instanceof scala.collection.Seq<?> list) {
      return CollectionConverters.asJava(list).stream()
          .map(Answer::text)
          .collect(joining(", ", "[", "]"));
    } else if (value instanceof byte[] bytes) {
      return "x" + HexFormat.of().formatHex(bytes);
    }
    return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
  }
}
