package dev.winnow.spark.upkeep;

import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.call;
import static dev.winnow.spark.catalog.Tables.create;
import static dev.winnow.spark.catalog.Tables.files;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.avro.BlockCodec;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.reader.manifest.ColumnMetrics;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.catalog.Tables;
import dev.winnow.writer.avro.RowFileWriter;
import dev.winnow.writer.index.SidecarWriter;
import dev.winnow.writer.parquet.DataFileOptions;
import dev.winnow.writer.parquet.DataFileWriter;
import dev.winnow.writer.parquet.WrittenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VerifyTest {
  private final String table =
      create(
          "(id BIGINT, text STRING, tags ARRAY<STRING>, x DOUBLE, INDEX words lower(text) TYPE ngram(3), INDEX tagged tags TYPE bloom_filter, INDEX few x TYPE set(10))"
              + " TBLPROPERTIES (primary_key = 'id', bucket_count = 2)");

  @BeforeEach
  void load() {
    sql(
        "INSERT INTO %s SELECT id, md5(CAST(id AS STRING)), array('t' || id), element_at(array(-0.0D, DOUBLE('NaN'), NULL), CAST(id %% 3 AS INT) + 1) FROM range(3000)",
        table);
    sql("DELETE FROM %s WHERE id = 5", table);
    assertThat(kinds()).isEmpty();
  }

  private List<String> kinds() {
    return call("verify", table).stream().map(row -> row.<String>getAs("kind")).distinct().toList();
  }

  private Path file(String folder, String suffix) {
    return files(table, folder, suffix).get(0);
  }

  private static void flip(Path file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[Math.floorMod(position, bytes.length)] ^= 1;
    Files.write(file, bytes);
  }

  @Test
  void itNamesDamagedDataDeletesAndManifests() throws IOException {
    TableVersion version = Tables.load(table).readVersion();
    for (Path file :
        List.of(
            file("data", ".parquet"),
            file("data", ".puffin"),
            Path.of(version.snapshot().manifestListLocation().replace("file:", "")))) {
      flip(file, 30);
      assertThat(call("verify", table))
          .singleElement()
          .asString()
          .contains(file.getFileName().toString());
      flip(file, 30);
    }
  }

  @Test
  void materializeRepairsADamagedOrMissingSidecar() throws IOException {
    Path sidecar = file("_winnow", ".index");
    flip(sidecar, -20);
    assertThat(call("verify", table))
        .singleElement()
        .asString()
        .contains(sidecar.toString(), "MATERIALIZE INDEX");
    sql("ALTER TABLE %s MATERIALIZE INDEX words", table);
    assertThat(kinds()).isEmpty();

    Files.delete(sidecar);
    assertThat(kinds()).containsExactly("index");
    sql("ALTER TABLE %s MATERIALIZE INDEX", table);
    assertThat(kinds()).isEmpty();
  }

  @Test
  void itFindsAnIntactIndexOfOtherRows() throws IOException {
    TableVersion version = Tables.load(table).readVersion();
    StoredFile file = LiveFiles.of(version).get(0).stored();
    version.storage().delete(TableIndexes.of(version).ownSidecar(file));
    SidecarWriter.write(TableIndexes.of(version), file, version.schema(), reversed(version, file));

    assertThat(call("verify", table).toString())
        .contains("key index disagrees", "minmax index on id", "index words", "index tagged");
  }

  @Test
  void itFindsAnIndexThatIsWrongAboutOneRow() {
    TableVersion version = Tables.load(table).readVersion();
    StoredFile file = LiveFiles.of(version).get(0).stored();
    int[] rows = IntStream.range(0, file.rowCount()).toArray();
    List<Vector> columns = taken(version, file, rows);
    rows[1] = 0;
    columns.set(2, columns.get(2).take(rows, rows.length));
    version.storage().delete(TableIndexes.of(version).ownSidecar(file));
    SidecarWriter.write(TableIndexes.of(version), file, version.schema(), columns);

    assertThat(call("verify", table))
        .singleElement()
        .asString()
        .contains("index tagged", TableIndexes.of(version).ownSidecar(file));
  }

  @Test
  void itFindsAFileInTheWrongPartitionOfATransform() {
    String split = create("(id INT) PARTITIONED BY (bucket(2, id))");
    sql("ALTER TABLE %s ADD PARTITION FIELD truncate(10, id)", split);
    sql("INSERT INTO %s VALUES (1)", split);
    assertThat(call("verify", split)).isEmpty();
    StoredTable stored = Tables.load(split).stored();
    FileEntry file = LiveFiles.of(stored.current()).get(0);
    PartitionData wrong = ((PartitionData) file.data().partition()).copy();
    wrong.set(wrong.size() - 1, 20);
    sql("TRUNCATE TABLE %s", split);
    stored
        .iceberg()
        .newAppend()
        .appendFile(DataFiles.builder(file.spec()).copy(file.data()).withPartition(wrong).build())
        .commit();

    assertThat(call("verify", split))
        .singleElement()
        .asString()
        .contains("bounds", "another partition");
  }

  @Test
  void itSaysHowToRestoreARowCopyThatIsDamagedOrWrong() throws IOException {
    String hybrid =
        create(
            "(id INT PRIMARY KEY, text STRING) TBLPROPERTIES (orientation = 'row,column', bucket_count = 1)");
    sql("INSERT INTO %s SELECT id, string(id) FROM range(0, 100, 1, 1)", hybrid);
    TableVersion version = Tables.load(hybrid).readVersion();
    StoredFile file = LiveFiles.of(version).get(0).stored();
    String location = TableIndexes.of(version).rowSidecar(file);
    Path copy = Storage.localPath(location);

    flip(copy, -20);
    assertThat(call("verify", hybrid))
        .singleElement()
        .asString()
        .contains("checksum", "delete it", "compact");
    Files.delete(copy);
    RowFileWriter.write(
        version.storage(),
        location,
        file.name(),
        version.schema(),
        reversed(version, file),
        BlockCodec.closestTo(Codec.named("zstd")));
    assertThat(call("verify", hybrid))
        .singleElement()
        .asString()
        .contains("are not those of", "delete it", "compact");

    Files.delete(copy);
    assertThat(call("compact", hybrid).get(0).<Number>getAs("files_added").intValue()).isOne();
    assertThat(call("verify", hybrid)).isEmpty();
    assertThat(call("compact", hybrid).get(0).<Number>getAs("files_added").intValue()).isZero();
  }

  @Test
  void itFindsRowsOutOfOrderInTheWrongBucketOrTwice() {
    StoredTable stored = Tables.load(table).stored();
    TableVersion version = stored.current();
    FileEntry file = LiveFiles.of(version).get(0);
    List<Vector> columns = reversed(version, file.stored());
    String location =
        version.location() + "/data/" + DataFileName.create(0, 1 - file.name().bucket());
    WrittenFile copy =
        DataFileWriter.write(
            version.storage(),
            location,
            version.schema(),
            columns,
            new DataFileOptions(1024, Codec.named("zstd"), Set.of()));
    SidecarWriter.write(TableIndexes.of(version), copy.file(), version.schema(), columns);
    ColumnMetrics other = LiveFiles.of(version).get(1).metrics();
    List<Integer> ids =
        version.schema().columns().stream()
            .map(field -> field.fieldId())
            .filter(id -> other.of(id).lower() != null)
            .toList();
    Metrics wrongBounds =
        new Metrics(
            copy.metrics().recordCount(),
            null,
            null,
            null,
            null,
            ids.stream().collect(Collectors.toMap(id -> id, id -> other.of(id).lower())),
            ids.stream().collect(Collectors.toMap(id -> id, id -> other.of(id).upper())));
    stored
        .iceberg()
        .newAppend()
        .appendFile(
            DataFiles.builder(file.spec())
                .withPath(location)
                .withFileSizeInBytes(copy.file().size())
                .withMetrics(wrongBounds)
                .build())
        .commit();

    assertThat(kinds()).containsExactly("bounds", "order", "bucket", "key");
  }

  private static List<Vector> reversed(TableVersion version, StoredFile file) {
    return taken(
        version,
        file,
        IntStream.range(0, file.rowCount()).map(row -> file.rowCount() - 1 - row).toArray());
  }

  private static List<Vector> taken(TableVersion version, StoredFile file, int[] order) {
    List<Vector> taken = new ArrayList<>();
    new RowFetcher(
            version.storage(), version.schema().columns().stream().map(Term.Column::new).toList())
        .fetchAll(
            file,
            (rows, columns) ->
                columns.forEach(column -> taken.add(column.take(order, rows.length))));
    return taken;
  }
}
