package dev.winnow.spark.damage;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexBuilder;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.Warnings;
import dev.winnow.spark.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bitmaps that pass their checksums, and list rows that the file does not have. */
class MalformedBitmapTest {
  private static final int ROWS = 1000;
  private static final int GRANULE = 100;
  private static final String DATA = "SELECT id % 50 AS few, id % 70 AS many FROM range(1000)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT few, count(*) FROM {t} GROUP BY few",
        "SELECT few, many, count(*) FROM {t} GROUP BY few, many",
        "SELECT few, count(*) FROM {t} WHERE many = 3 GROUP BY few",
        "SELECT * FROM {t} WHERE few = 3"
      })
  void giveTheSameAnswerFromAScan(String query) throws IOException {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES ('bitmap_columns' = 'few,many') AS %s",
        table, DATA);
    Path sidecar = Tables.files(table, "_winnow", ".index").get(0);
    Row file = sql("SELECT file_path, file_size_in_bytes FROM %s.files", table).get(0);
    IndexBuilder builder = new IndexBuilder(GRANULE);
    addBitmap(builder, 1, "few", 50, 2 * ROWS);
    addBitmap(builder, 2, "many", 70, ROWS);
    Files.delete(sidecar);
    builder.write(
        new Storage(Configuration::new),
        sidecar.toString(),
        new StoredFile(file.getString(0), file.getLong(1), ROWS));
    SharedCache.clear();

    try (Warnings warnings = new Warnings()) {
      SharedSpark.assertSameRows(query, table, SharedSpark.reference(DATA));

      assertThat(warnings.messages())
          .singleElement()
          .asString()
          .contains(sidecar + " is damaged: it cannot be decoded");
    }
  }

  private static void addBitmap(IndexBuilder builder, int id, String name, int values, int rows) {
    Term term = new Term.Column(Types.NestedField.optional(id, name, Types.LongType.get()));
    VectorBuilder column = VectorBuilder.of(term.type());
    IntStream.range(0, rows).forEach(row -> column.appendValue(Value.of(row % values)));
    builder.add(
        List.of(Index.implicit(new BitmapKind(), term, false)),
        TermValues.of(term, List.of(column.build()), GRANULE));
  }
}
