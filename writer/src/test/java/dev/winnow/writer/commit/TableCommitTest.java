package dev.winnow.writer.commit;

import static dev.winnow.writer.TestTable.ID;
import static dev.winnow.writer.TestTable.SCHEMA;
import static dev.winnow.writer.TestTable.USER;
import static dev.winnow.writer.scan.Scans.REMOVALS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.TestTable;
import dev.winnow.writer.TestTable.Event;
import dev.winnow.writer.WritePlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableCommitTest {

  private TestTable table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    table =
        new TestTable(
            folder,
            PartitionSpec.builderFor(SCHEMA).identity("user").build(),
            Layout.PLAIN,
            Map.of());
    table.append(0, 300, TableCommitTest::event);
  }

  private static Event event(int id) {
    return new Event(id, id / 100L, 0L, "text");
  }

  @Test
  void aCommitWhoseOutcomeIsUnknownKeepsEveryFile(@TempDir Path folder) {
    Configuration hadoop = new Configuration();
    FolderFileSystem.settings("hdfs", folder).forEach(hadoop::set);
    StoredTable remote =
        StoredTable.create(
            new Storage(() -> hadoop),
            "hdfs:/t",
            new TableDefinition(SCHEMA, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of()));
    TableWriter writer = new TableWriter(WritePlan.of(remote.current()), table);
    writer.write(TestTable.batch(List.of(event(1))));
    List<DataFile> files = writer.finish();

    hadoop.set(FolderFileSystem.FAIL_RENAME, "before");
    assertThatThrownBy(() -> new TableCommit(remote, remote.current()).commit(files))
        .isInstanceOf(CommitStateUnknownException.class);

    assertThat(remote.storage().size(files.get(0).location()))
        .isEqualTo(files.get(0).fileSizeInBytes());
    assertThat(folder.resolve("t/metadata").toFile().list())
        .filteredOn(name -> name.endsWith(".avro"))
        .hasSize(2);
  }

  @Test
  void deletesMergeIntoOneVectorAndAnEmptiedFileIsDropped() {
    table.commit().deleting(ids(10, 19)).commit(List.of());
    table.commit().deleting(ids(15, 109)).commit(List.of());
    assertThat(table.stored().current().snapshot().summary())
        .containsEntry("total-delete-files", "2");
    table.commit().deleting(ids(0, 9)).commit(List.of());

    assertThat(table.ids()).isEqualTo(range(110, 300));
    assertThat(table.files())
        .extracting(file -> file.deletedRows())
        .containsExactlyInAnyOrder(10L, 0L);
    assertThat(table.stored().current().snapshot().summary())
        .containsEntry("total-delete-files", "1");
  }

  @Test
  void aDeleteThatLosesTheRaceIsPlannedAgain() {
    AtomicBoolean isFirst = new AtomicBoolean(true);
    table
        .commit()
        .deleting(
            version -> {
              if (isFirst.getAndSet(false)) {
                table.commit().deleting(ids(0, 4)).commit(List.of());
              }
              return ids(5, 9).apply(version);
            })
        .commit(List.of());

    assertThat(table.ids()).isEqualTo(range(10, 300));
    assertThat(table.filesOnDisk())
        .filteredOn(path -> path.toString().endsWith(".puffin"))
        .hasSize(2);
  }

  @Test
  void anOverwriteFailsAndCleansUpIfItsRowsChanged() {
    TableCommit overwrite = table.commit().overwriting(ids(0, 400));
    table.append(300, 310, TableCommitTest::event);
    List<Path> before = table.filesOnDisk();
    List<DataFile> files = table.writer(0, 5, TableCommitTest::event).finish();

    assertThatThrownBy(() -> overwrite.commit(files))
        .isInstanceOf(ConcurrentWriteException.class)
        .hasMessageContaining("run it again");
    assertThat(table.ids()).isEqualTo(range(0, 310));
    assertThat(table.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void anOverwriteFollowsChangesToOtherRows() {
    TableCommit overwrite = table.commit().overwriting(ids(0, 49));
    table.append(300, 310, TableCommitTest::event);
    table.commit().deleting(ids(50, 59)).commit(List.of());
    overwrite.commit(table.writer(40, 60, TableCommitTest::event).finish());

    assertThat(table.ids()).isEqualTo(range(40, 310));
  }

  @Test
  void partitionsAreReplacedAlsoInFilesOfAnotherPartitioning() {
    table
        .stored()
        .iceberg()
        .updateSpec()
        .removeField("user")
        .addField(Expressions.truncate("id", 10))
        .commit();
    List<DataFile> files = table.writer(9, 10, TableCommitTest::event).finish();
    PartitionSpec spec = table.stored().current().metadata().spec();
    table
        .commit()
        .overwriting(version -> REMOVALS.inPartitionsOf(version, spec, files))
        .commit(files);

    assertThat(table.ids()).isEqualTo(range(9, 300));
  }

  @Test
  void racingAppendsAllLandAndARacingTransactionLandsOnce() {
    IntStream.range(0, 6)
        .mapToObj(
            writer ->
                CompletableFuture.runAsync(
                    () -> {
                      StoredTable own =
                          StoredTable.open(table.stored().storage(), table.stored().location());
                      TableVersion start = own.current();
                      new TableCommit(own, start)
                          .commit(
                              table
                                  .writer(300 + writer, 301 + writer, TableCommitTest::event)
                                  .finish());
                      new TableCommit(own, start)
                          .once(new Transaction("job", 1))
                          .commit(table.writer(306, 307, TableCommitTest::event).finish());
                    },
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(table.ids()).isEqualTo(range(0, 307));
    assertThat(table.filesOnDisk())
        .filteredOn(path -> path.toString().endsWith(".parquet"))
        .hasSize(3 + 7);
  }

  @Test
  void anAppendFollowsANewColumnButNotAReplacedTable() {
    TableCommit first = table.commit();
    TableCommit second = table.commit();
    List<DataFile> firstFiles = table.writer(300, 301, TableCommitTest::event).finish();
    List<DataFile> secondFiles = table.writer(301, 302, TableCommitTest::event).finish();
    table.stored().iceberg().updateSchema().addColumn("more", USER.type()).commit();
    first.commit(firstFiles);
    assertThat(table.ids()).isEqualTo(range(0, 301));

    Schema other = new Schema(Types.NestedField.optional(9, "id", Types.LongType.get()));
    table
        .stored()
        .draftReplacement(
            table.stored().current(),
            new TableDefinition(other, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of()))
        .publish();
    assertThatThrownBy(() -> second.commit(secondFiles))
        .isInstanceOf(ConcurrentWriteException.class);
    assertThat(table.files()).isEmpty();
  }

  private static Function<TableVersion, Removal> ids(long low, long high) {
    return version ->
        REMOVALS.matching(version, Filter.in(ID, ValueSet.between(Value.of(low), Value.of(high))));
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }
}
