package dev.winnow.format.table;

import static dev.winnow.format.table.Commits.LOCAL;
import static dev.winnow.format.table.Commits.PLAIN;
import static dev.winnow.format.table.Commits.append;
import static dev.winnow.format.table.Commits.fileNames;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.format.store.NotCreatedException;
import dev.winnow.format.store.ObjectFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitProtocolTest {
  @TempDir Path folder;

  @Test
  void ofRacingCreatesExactlyOneWins() {
    FileStore files = FileStore.of(LOCAL, folder.toString());
    for (int round = 0; round < 50; round++) {
      String location = folder + "/" + round;
      int[] winners =
          IntStream.range(0, 4)
              .parallel()
              .filter(writer -> files.createAtomically(location, new byte[] {(byte) writer}))
              .toArray();
      assertThat(winners).containsExactly(files.read(location)[0]);
    }
    assertThat(files.list(folder.toString())).hasSize(50);
  }

  @Test
  void aCreateLosesQuietlyToAFileThatIsGoneByTheTimeItLooks() throws IOException {
    // A link to nothing takes the name, and yet cannot be found.
    Path taken = Files.createSymbolicLink(folder.resolve("taken"), folder.resolve("gone"));
    FileStore files = FileStore.of(LOCAL, folder.toString());
    assertThat(files.createAtomically(taken.toString(), new byte[] {1})).isFalse();
    assertThat(files.list(folder.toString())).hasSize(1);
  }

  @Test
  void anErrorAfterTheSwapIsReadBackAsASuccess() {
    Configuration hadoop = hadoop("hdfs");
    StoredTable table = StoredTable.create(new Storage(() -> hadoop), "hdfs:/t", PLAIN);
    hadoop.set(FolderFileSystem.FAIL_RENAME, "after");
    append(table.iceberg(), "once");
    assertThat(fileNames(table.iceberg())).containsExactly("once");
  }

  @Test
  void aRenameThatIsRefusedBecauseItWasRepeatedIsASuccess() {
    Configuration hadoop = hadoop("webhdfs");
    StoredTable table = StoredTable.create(new Storage(() -> hadoop), "webhdfs:/t", PLAIN);
    AtomicInteger attempts = new AtomicInteger();
    table.update(
        version -> {
          hadoop.setBoolean(FolderFileSystem.REPEAT_RENAME, attempts.incrementAndGet() == 1);
          return withProperty(version);
        });
    assertThat(attempts).hasValue(1);
    assertThat(table.current().metadata().properties()).containsKey("a");
  }

  @Test
  void aFullBufferDiskPutsNoPartOfAVersion() {
    Configuration hadoop = hadoop("objects");
    hadoop.set("fs.objects.impl", ObjectFileSystem.class.getName());
    StoredTable table = StoredTable.create(new Storage(() -> hadoop), "objects:/t", PLAIN);
    hadoop.setBoolean(ObjectFileSystem.FULL_BUFFER, true);
    assertThatThrownBy(() -> table.update(CommitProtocolTest::withProperty))
        .isInstanceOf(NotCreatedException.class)
        .hasMessageContaining("No space left");

    hadoop.setBoolean(ObjectFileSystem.FULL_BUFFER, false);
    append(table.iceberg(), "later");
    assertThat(fileNames(table.iceberg())).containsExactly("later");
  }

  @Test
  void anUnknownOutcomeIsReportedAndDeletesNothing() {
    Configuration hadoop = hadoop("hdfs");
    StoredTable table = StoredTable.create(new Storage(() -> hadoop), "hdfs:/t", PLAIN);
    hadoop.set(FolderFileSystem.FAIL_RENAME, "before");
    assertThatThrownBy(() -> append(table.iceberg(), "maybe"))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(table.current().snapshot()).isNull();
    assertThat(folder.resolve("t/metadata").toFile().list())
        .filteredOn(name -> name.endsWith(".avro"))
        .hasSize(2);
  }

  @Test
  void aStoreWithNoAtomicCreateIsReadButNotWritten() {
    Configuration hadoop = hadoop("other");
    Storage storage = new Storage(() -> hadoop);
    assertThatThrownBy(() -> StoredTable.create(storage, "other:/t", PLAIN))
        .hasMessageContaining("cannot create a file atomically");
    assertThat(folder).isEmptyDirectory();

    StoredTable.create(LOCAL, folder + "/t", PLAIN);
    StoredTable table = StoredTable.open(storage, "other:/t");
    assertThat(table.current().schema().columns()).hasSize(1);
    assertThatThrownBy(() -> append(table.iceberg(), "refused"))
        .hasMessageContaining("cannot create a file atomically");
  }

  @Test
  void aStalledWriterDoesNotReuseTheNameOfADeletedVersion() throws IOException {
    StoredTable stalled = StoredTable.create(LOCAL, folder.toString(), PLAIN);
    TableMetadata base = stalled.current().metadata();
    StoredTable other = StoredTable.open(LOCAL, folder.toString());
    List.of("a", "b", "c").forEach(name -> append(other.iceberg(), name));
    Files.delete(folder.resolve("metadata/v1.gz.metadata.json"));
    Files.delete(folder.resolve("metadata/v2.gz.metadata.json"));

    assertThatThrownBy(
            () ->
                stalled.commit(
                    base, TableMetadata.buildFrom(base).setProperties(Map.of("a", "b")).build()))
        .isInstanceOf(CommitFailedException.class);
    assertThat(fileNames(stalled.iceberg())).hasSize(3);
  }

  @Test
  void aWriterBehindAMissingVersionDoesNotFillTheGap() throws IOException {
    StoredTable stalled = StoredTable.create(LOCAL, folder.toString(), PLAIN);
    stalled.current();
    StoredTable other = StoredTable.open(LOCAL, folder.toString());
    List.of("a", "b").forEach(name -> append(other.iceberg(), name));
    Files.delete(folder.resolve("metadata/v2.gz.metadata.json"));

    append(stalled.iceberg(), "c");

    assertThat(fileNames(other.iceberg())).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void theTablesPropertySaysHowOftenAWriterTriesAgain() {
    StoredTable table = StoredTable.create(LOCAL, folder.toString(), PLAIN);
    table.iceberg().updateProperties().set(TableProperties.COMMIT_NUM_RETRIES, "2").commit();
    AtomicInteger attempts = new AtomicInteger();

    assertThatThrownBy(
            () ->
                table.update(
                    version -> {
                      append(table.iceberg(), "rival" + attempts.incrementAndGet());
                      return version.metadata();
                    }))
        .isInstanceOf(CommitFailedException.class);
    assertThat(attempts).hasValue(3);
  }

  @Test
  void aWriteNeverLandsInATableThatTookItsTablesPlace() {
    Table dropped = StoredTable.create(LOCAL, folder.toString(), PLAIN).iceberg();
    new TableFolder(LOCAL, folder.toString()).delete();
    StoredTable successor = StoredTable.create(LOCAL, folder.toString(), PLAIN);

    assertThatThrownBy(() -> append(dropped, "late"))
        .hasMessageContaining("dropped and made again");
    assertThat(successor.current().snapshot()).isNull();
  }

  @Test
  void aReplacementIsUnseenUntilPublishedAndYieldsToOtherWriters() {
    StoredTable table = StoredTable.create(LOCAL, folder.toString(), PLAIN);
    Schema schema = new Schema(Types.NestedField.optional(2, "id", Types.StringType.get()));
    TableDefinition replacement =
        new TableDefinition(schema, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of());
    DraftTable loser = table.draftReplacement(table.current(), replacement);
    append(table.iceberg(), "old");
    assertThatThrownBy(loser::publish).hasMessageContaining("nothing was committed");

    DraftTable draft = table.draftReplacement(table.current(), replacement);
    append(draft.iceberg(), "new");
    assertThat(fileNames(table.iceberg())).containsExactly("old");
    draft.publish();
    assertThat(fileNames(table.iceberg())).containsExactly("new");
    assertThat(table.current().metadata().snapshots()).hasSize(2);
    assertThat(table.current().layout().id()).isEqualTo(1);
  }

  private static TableMetadata withProperty(TableVersion version) {
    return TableMetadata.buildFrom(version.metadata()).setProperties(Map.of("a", "b")).build();
  }

  private Configuration hadoop(String scheme) {
    Configuration hadoop = new Configuration(false);
    FolderFileSystem.settings(scheme, folder).forEach(hadoop::set);
    return hadoop;
  }
}
