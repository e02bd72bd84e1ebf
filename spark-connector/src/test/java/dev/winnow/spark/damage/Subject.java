package dev.winnow.spark.damage;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.winnow.spark.SharedSpark;
import dev.winnow.writer.fault.FolderImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/**
 * A table to damage, in which the queries need every file.
 *
 * @param answers of the intact table
 */
record Subject(String table, FolderImage image, List<List<String>> answers) {
  private static final String ROWS =
      "SELECT id, 1L AS version, concat('c', id %% 5) AS country, hex(xxhash64(id)) AS trace, concat('user', id %% 211, ' logged in') AS message, id * 7919 %% 1000 AS amount FROM range(%d, %d)";

  private static final List<String> QUERIES =
      List.of(
          "SELECT * FROM {t}",
          "SELECT * FROM {t} WHERE id IN (100, 2100)",
          "SELECT country, count(*) FROM {t} WHERE country <> 'c2' GROUP BY country",
          "SELECT id FROM {t} WHERE trace IN (hex(xxhash64(300L)), hex(xxhash64(2300L)))",
          "SELECT id FROM {t} WHERE has_token(message, 'user17')",
          "SELECT id, amount FROM {t} WHERE amount BETWEEN 500 AND 520");

  /** Rows of keys that a later version has deleted, which only their tombstones keep out. */
  private static final String LATE_ROWS = "INSERT INTO {t} " + ROWS.formatted(2500, 2510);

  static Subject create(String orientation) throws IOException {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (id BIGINT PRIMARY KEY, version BIGINT, country STRING, trace STRING, message STRING, amount BIGINT, INDEX traces trace TYPE bloom_filter) TBLPROPERTIES (sequence_column = 'version', bucket_count = 1, index_granularity = 128, orientation = '%s')",
        table, orientation);
    sql("INSERT INTO %s %s", table, ROWS.formatted(0, 2000));
    sql("INSERT INTO %s %s", table, ROWS.formatted(2000, 4000));
    sql("CREATE INDEX words ON %s USING token (message)", table);
    sql("CREATE INDEX amounts ON %s USING sorted (amount) INCLUDE (id)", table);
    // The two deletion vectors have the same size and count, so each could pass for the other.
    for (int from : List.of(400, 2500)) {
      sql(
          "INSERT INTO %s WITH (delete_when = 'true') SELECT id, 2, * EXCEPT (id, version) FROM (%s)",
          table, ROWS.formatted(from, from + 10));
    }
    sql("CALL winnow.system.vacuum(table => '%s', older_than => TIMESTAMP '2200-01-01')", table);
    return new Subject(table, FolderImage.of(SharedSpark.location(table)), answers(table));
  }

  /** Of metadata, the newest version comes first. */
  List<Path> files(FileKind kind) {
    return image.files().keySet().stream()
        .filter(file -> kind.holds(image.folder().relativize(file)))
        .sorted(
            Comparator.comparing((Path file) -> file.toString().length())
                .thenComparing(Comparator.naturalOrder())
                .reversed())
        .toList();
  }

  /** Runs each statement, and returns the errors. Those that succeed must be right. */
  List<Throwable> use(boolean writes) {
    List<Throwable> errors = new ArrayList<>();
    if (writes) {
      Stream.ofNullable(catchThrowable(() -> SharedSpark.on(table, LATE_ROWS)))
          .forEach(errors::add);
    }
    for (int i = 0; i < (writes ? 1 : QUERIES.size()); i++) {
      List<String> answer;
      try {
        answer = answer(table, QUERIES.get(i));
      } catch (Exception e) {
        errors.add(e);
        continue;
      }
      assertThat(answer.equals(answers.get(i))).as("%s is right", QUERIES.get(i)).isTrue();
    }
    return errors;
  }

  private static List<List<String>> answers(String table) {
    return QUERIES.stream().map(query -> answer(table, query)).toList();
  }

  private static List<String> answer(String table, String query) {
    return SharedSpark.on(table, query).collectAsList().stream()
        .map(Row::toString)
        .sorted()
        .toList();
  }
}
