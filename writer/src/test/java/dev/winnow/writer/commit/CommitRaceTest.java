package dev.winnow.writer.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.writer.race.CommitRace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitRaceTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  @TempDir Path folder;

  @Test
  void racingProcessesAllSucceedAndLoseNothing() throws Exception {
    int commits = Integer.getInteger("winnow.race.commits", 60);
    create(Layout.PLAIN, Map.of());

    assertThat(new CommitRace(folder.toString(), Map.of()).run(4, commits / 4, 0))
        .isEqualTo(commits);
  }

  @Test
  void killedProcessesLeaveWholeCommitsAndAWritableTable() throws Exception {
    int kills = Integer.getInteger("winnow.race.kills", 2);
    List<Term.Column> key = List.of(Term.Column.of(SCHEMA, 1));
    create(
        new Layout(0, key, 2, List.of(), List.of(), 1024, Orientation.HYBRID),
        Map.of(PrimaryKey.COLUMNS, "1"));

    assertThat(new CommitRace(folder.toString(), Map.of()).run(2, 5 * (kills + 1), kills))
        .isEqualTo(10 * (kills + 1));
  }

  private void create(Layout layout, Map<String, String> properties) {
    StoredTable.create(
        new Storage(Configuration::new),
        folder.toString(),
        new TableDefinition(SCHEMA, PartitionSpec.unpartitioned(), layout, properties));
  }
}
