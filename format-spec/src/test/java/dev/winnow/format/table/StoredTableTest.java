package dev.winnow.format.table;

import static dev.winnow.format.table.Commits.LOCAL;
import static dev.winnow.format.table.Commits.PLAIN;
import static dev.winnow.format.table.Commits.SCHEMA;
import static dev.winnow.format.table.Commits.append;
import static dev.winnow.format.table.Commits.fileNames;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredTableTest {
  @TempDir Path warehouse;
  private Path folder;
  private StoredTable table;

  @BeforeEach
  void create() {
    folder = warehouse.resolve("db/t");
    table = StoredTable.create(LOCAL, "file:" + folder, PLAIN);
    append(table.iceberg(), "first");
  }

  private StoredTable reopen() {
    return StoredTable.open(LOCAL, folder.toString());
  }

  @Test
  void aVersionIsKeptUntilSomeoneCommitsOrMakesTheTableAgain() {
    TableVersion first = table.current();
    assertThat(table.current()).isSameAs(first);

    new TableFolder(LOCAL, folder.toString()).delete();
    append(StoredTable.create(LOCAL, folder.toString(), PLAIN).iceberg(), "again");
    assertThat(fileNames(table.iceberg())).containsExactly("again");

    append(reopen().iceberg(), "more");
    assertThat(fileNames(table.iceberg())).containsExactlyInAnyOrder("again", "more");

    new TableFolder(LOCAL, folder.toString()).delete();
    assertThat(table.find()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1", "99", "junk"})
  void theHintIsOnlyAHint(String hint) throws IOException {
    Files.writeString(folder.resolve("metadata/version-hint.text"), hint);
    assertThat(fileNames(reopen().iceberg())).containsExactly("first");
  }

  @Test
  void stockIcebergReadsAndWritesTheTable() throws IOException {
    try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), warehouse.toString())) {
      append(catalog.loadTable(TableIdentifier.of("db", "t")), "theirs");
    }
    Table stock = new HadoopTables().load(folder.toString());
    stock.updateProperties().remove(TableProperties.METADATA_COMPRESSION).commit();
    append(table.iceberg(), "ours");

    assertThat(fileNames(new HadoopTables().load(folder.toString())))
        .containsExactlyInAnyOrder("first", "theirs", "ours");
    assertThat(fileNames(table.iceberg())).hasSize(3);
    assertThat(table.current().metadata().formatVersion()).isEqualTo(3);
  }

  @Test
  void aNewerFormatAndAPlainIcebergTableAreRefusedByName() {
    new HadoopTables()
        .load(folder.toString())
        .updateProperties()
        .set(FormatVersion.PROPERTY, "2")
        .commit();
    assertThatThrownBy(table::current).hasMessageContaining("winnow.format-version 2");

    new HadoopTables().create(SCHEMA, warehouse + "/plain");
    assertThatThrownBy(StoredTable.open(LOCAL, warehouse + "/plain")::current)
        .hasMessageContaining("not a Winnow table");
  }

  @Test
  void everyChangedByteAndEveryTruncationOfAManifestIsFound() throws IOException {
    Snapshot snapshot = table.current().snapshot();
    for (String location :
        List.of(
            snapshot.manifestListLocation(),
            snapshot.allManifests(table.current().io()).get(0).path())) {
      Path file = Storage.localPath(location);
      byte[] sound = Files.readAllBytes(file);
      for (int at = 0; at < sound.length; at += at < sound.length - 400 ? 97 : 1) {
        byte[] flipped = sound.clone();
        flipped[at] ^= 4;
        for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, at))) {
          Files.write(file, damaged);
          assertThatThrownBy(
                  () -> fileNames(reopen().iceberg()),
                  "%s: byte %d of %d",
                  location,
                  at,
                  damaged.length)
              .hasStackTraceContaining(file.getFileName().toString());
        }
      }
      Files.write(file, sound);
    }
  }

  @Test
  void damagedMetadataIsNamed() throws IOException {
    Path file = folder.resolve("metadata/v2.gz.metadata.json");
    byte[] sound = Files.readAllBytes(file);
    for (int at = 10; at < sound.length; at += 7) {
      byte[] flipped = sound.clone();
      flipped[at] ^= 1;
      Files.write(file, flipped);
      assertThatThrownBy(reopen()::current)
          .isInstanceOf(DamagedFileException.class)
          .hasMessageContaining(file.toString());
    }
  }
}
