package dev.winnow.writer.vacuum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.TestTable;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.compact.LocalEngine;
import dev.winnow.writer.verify.FileCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VacuumTest {
  private static final FileTime LONG_AGO = FileTime.from(Instant.now().minus(Duration.ofDays(4)));

  @TempDir Path folder;
  private TestTable table;
  private Path root;

  @BeforeEach
  void loadThreeTimes() {
    table = new TestTable(folder, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of());
    root = Path.of(table.stored().location());
    IntStream.range(0, 3).forEach(i -> table.append(i * 10, i * 10 + 10, VacuumTest::event));
  }

  private static TestTable.Event event(int id) {
    return new TestTable.Event(id, 1L, 2L, "text");
  }

  private void compact() {
    new Compaction(table.stored(), new LocalEngine(table)).compact(Filter.TRUE, Map.of());
  }

  private static Vacuum vacuum(StoredTable table) {
    return new Vacuum(table, Instant.now().plusSeconds(1), 1);
  }

  private long count(String suffix) {
    return table.filesOnDisk().stream().filter(file -> file.toString().endsWith(suffix)).count();
  }

  private void ageAllFiles() throws IOException {
    for (Path file : table.filesOnDisk()) {
      Files.setLastModifiedTime(file, LONG_AGO);
    }
  }

  private void assertReadable() {
    SharedCache.clear();
    assertThat(table.ids()).hasSize(30);
    assertThat(table.files())
        .allSatisfy(
            file -> assertThat(FileCheck.of(table.stored().current(), file).run()).isEmpty());
  }

  @Test
  void aDryRunListsJustWhatARunRemoves() {
    compact();
    List<Path> before = table.filesOnDisk();

    List<Garbage> listed = vacuum(table.stored()).dryRun();

    assertThat(table.filesOnDisk()).isEqualTo(before);
    assertThat(vacuum(table.stored()).run()).containsExactlyInAnyOrderElementsOf(listed);
    assertThat(listed).allSatisfy(file -> assertThat(Path.of(file.location())).doesNotExist());
    assertThat(listed).filteredOn(file -> file.snapshotId() != null).hasSize(3);
    assertThat(List.of(count(".parquet"), count(".index"))).containsOnly(1L);
    assertThat(vacuum(table.stored()).run()).isEmpty();
    assertReadable();
  }

  @Test
  void youngSnapshotsTagsAndBranchesKeepTheirFiles() throws IOException {
    List<Snapshot> snapshots = table.stored().current().metadata().snapshots();
    table
        .stored()
        .iceberg()
        .manageSnapshots()
        .createTag("audit", snapshots.get(0).snapshotId())
        .createBranch("trial", snapshots.get(1).snapshotId())
        .commit();
    compact();
    ageAllFiles();

    assertThat(new Vacuum(table.stored(), Instant.now().minus(Vacuum.DEFAULT_AGE), 1).run())
        .isEmpty();
    vacuum(table.stored()).run();

    assertThat(table.stored().current().metadata().snapshots())
        .hasSize(3)
        .contains(snapshots.get(0), snapshots.get(1));
    assertThat(count(".parquet")).isEqualTo(3);
    SharedCache.clear();
    assertThat(LiveFiles.of(table.stored().current().atSnapshot(snapshots.get(1).snapshotId())))
        .hasSize(2)
        .allSatisfy(file -> assertThat(Path.of(file.data().location())).exists());
  }

  @Test
  void anUncommittedFileGoesOnlyAfterThreeDays() throws IOException {
    String abandoned = table.writer(30, 40, VacuumTest::event).finish().get(0).location();
    List<Path> strangers =
        List.of(
            root.resolve("notes.txt"),
            root.resolve("_winnow/of-a-later-release"),
            root.resolve("metadata/notes.txt"));
    for (Path file : strangers) {
      Files.createFile(file);
    }
    Path outside =
        Files.createFile(
            Files.createDirectory(root.resolveSibling("outside")).resolve("x.parquet"));
    Files.createSymbolicLink(root.resolve("data/link"), outside.getParent());
    ageAllFiles();
    List<DataFile> running = table.writer(40, 50, VacuumTest::event).finish();

    List<Garbage> removed = vacuum(table.stored()).run();

    assertThat(removed)
        .filteredOn(file -> file.kind() == Garbage.Kind.DATA)
        .extracting(Garbage::location)
        .containsExactly(abandoned);
    assertThat(removed).filteredOn(file -> file.kind() == Garbage.Kind.INDEX).hasSize(1);
    assertThat(strangers).allMatch(Files::exists);
    assertThat(outside).exists();
    assertReadable();
    table.commit().commit(running);
    assertThat(table.ids()).hasSize(40);
  }

  @Test
  void aCommitOfFilesThatAVacuumMayTakeIsRefused() throws IOException {
    List<DataFile> stalled = table.writer(30, 40, VacuumTest::event).finish();
    ageAllFiles();
    TableVersion now = table.stored().current();
    TableDefinition same =
        new TableDefinition(
            TestTable.SCHEMA, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of());
    String json =
        TableMetadataParser.toJson(
            StoredTable.create(now.storage(), folder.resolve("empty").toString(), same)
                .current()
                .metadata());
    TableVersion then =
        now.withMetadata(
            TableMetadataParser.fromJson(
                json.replaceFirst(
                    "\"last-updated-ms\":\\d+", "\"last-updated-ms\":" + LONG_AGO.toMillis())));

    assertThatThrownBy(() -> new TableCommit(table.stored(), then).commit(stalled))
        .hasMessageContaining("3 days");
    assertReadable();
  }

  @Test
  void anotherSpellingOfThePathRemovesNoLiveFile() throws IOException {
    ageAllFiles();
    Path link = Files.createSymbolicLink(folder.resolve("link"), root);
    for (String spelling :
        List.of("file:" + root, "file://" + root, root + "/../table", link.toString())) {
      assertThat(vacuum(StoredTable.open(table.stored().storage(), spelling)).run())
          .noneMatch(file -> file.kind() == Garbage.Kind.DATA || file.kind() == Garbage.Kind.INDEX);
    }
    assertReadable();
  }

  @Test
  void aVacuumOfACopyLeavesTheOriginalAlone() throws IOException {
    compact();
    List<Path> original = table.filesOnDisk();
    Path copy = folder.resolve("copy");
    for (Path file : original) {
      Path target = copy.resolve(root.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }

    List<Garbage> removed =
        vacuum(StoredTable.open(table.stored().storage(), copy.toString())).run();

    assertThat(removed).isNotEmpty().allMatch(file -> file.location().startsWith(copy + "/"));
    assertThat(table.filesOnDisk()).isEqualTo(original);
  }

  @Test
  void nothingIsRemovedWhileAManifestIsMissing() throws IOException {
    ageAllFiles();
    TableVersion version = table.stored().current();
    Files.delete(Path.of(version.snapshot().allManifests(version.io()).get(0).path()));

    assertThatThrownBy(() -> vacuum(table.stored()).run()).hasMessageContaining("is missing");

    assertThat(count(".parquet")).isEqualTo(3);
  }

  @Test
  void oldMetadataVersionsGoAfterCommitsButNoSnapshotDoes() throws IOException {
    IntConsumer commit = i -> table.stored().iceberg().updateProperties().set("n", "" + i).commit();
    IntStream.range(4, 127).forEach(commit);
    assertThat(count(".metadata.json")).isEqualTo(127);
    ageAllFiles();

    commit.accept(128);

    assertThat(count(".metadata.json")).isEqualTo(100);
    assertThat(root.resolve("metadata/v29.gz.metadata.json")).exists();
    assertThat(
            StoredTable.open(table.stored().storage(), root.toString())
                .current()
                .metadata()
                .snapshots())
        .hasSize(3);
  }
}
