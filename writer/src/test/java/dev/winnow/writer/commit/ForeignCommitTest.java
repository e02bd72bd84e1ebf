package dev.winnow.writer.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.layout.Layout;
import dev.winnow.writer.TestTable;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.compact.LocalEngine;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForeignCommitTest {
  @Test
  void equalityDeletesAreRefusedByNameAndTheirSnapshotCanBeLeft(@TempDir Path folder) {
    TestTable table = new TestTable(folder, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of());
    table.append(0, 3, id -> new TestTable.Event(id, 1L, 2L, "text"));
    long readable = table.stored().current().snapshot().snapshotId();
    DeleteFile deletes =
        FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            .ofEqualityDeletes(1)
            .withPath(table.stored().location() + "/data/theirs.parquet")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    table.stored().iceberg().newRowDelta().addDeletes(deletes).commit();

    assertThatThrownBy(table::ids).hasMessageContainingAll("theirs.parquet", "equality deletes");
    assertThatThrownBy(
            () ->
                new Compaction(table.stored(), new LocalEngine(table))
                    .compact(Filter.TRUE, Map.of()))
        .hasMessageContaining("equality deletes");

    table.stored().iceberg().manageSnapshots().rollbackTo(readable).commit();
    assertThat(table.ids()).containsExactly(0L, 1L, 2L);
  }
}
