package dev.winnow.format.table;

import static dev.winnow.format.table.Commits.LOCAL;
import static dev.winnow.format.table.Commits.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LastCheckTest {
  @TempDir Path folder;

  @Test
  void aCheckDoesNotHoldIfThisProcessCommittedOrDroppedWhileItRan() {
    StoredTable table = StoredTable.create(LOCAL, folder.toString(), PLAIN);
    assertThat(holdsAcross(() -> Commits.append(table.iceberg(), "a"))).isFalse();
    assertThat(holdsAcross(new TableFolder(LOCAL, folder.toString())::delete)).isFalse();
  }

  private static boolean holdsAcross(Runnable change) {
    LastCheck check = new LastCheck();
    long start = System.nanoTime();
    change.run();
    check.passed(start);
    return check.holds();
  }
}
