package dev.winnow.writer.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.writer.spill.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Makes each kind of commit fail at each step of its work on storage, in each way. */
class CommitFaultTest {
  /** Each step around the swap is tried, and one in this many of the others. */
  private static final int STRIDE = Integer.getInteger("winnow.faults.stride", 20);

  private static final String OLD_INDEX = "set";

  enum Change {
    CREATE(false, Ledger::create),
    APPEND(true, ledger -> ledger.write(100, 120, 1, id -> false)),
    UPSERT(true, ledger -> ledger.write(0, 60, 3, id -> id % 7 == 0)),
    DELETE(true, ledger -> ledger.delete(5, 45)),
    COMPACT(false, Ledger::compact),
    INDEX(false, ledger -> ledger.buildIndex("bloom_filter")),
    VACUUM(false, Ledger::vacuum);

    final boolean cleansUp;
    final Consumer<Ledger> action;

    Change(boolean cleansUp, Consumer<Ledger> action) {
      this.cleansUp = cleansUp;
      this.action = action;
    }
  }

  @TempDir Path folder;
  @TempDir Path spills;
  private final Faults faults = new Faults();
  private Storage storage;

  @BeforeEach
  void connect() {
    storage = faults.storage(folder);
  }

  @ParameterizedTest
  @EnumSource
  void aCommitIsWholeOrAbsentAndTheTableGoesOn(Change change) throws IOException {
    if (change != Change.CREATE) {
      fill(change == Change.VACUUM);
    }
    FolderImage image = FolderImage.of(folder);
    Map<Long, Long> before = ledger().rows();
    image.restore();
    faults.heal();
    change.action.accept(ledger());
    List<String> steps = faults.heal();
    Map<Long, Long> after = ledger().rows();

    int failures = 0;
    int trials = 0;
    for (Faults.Kind kind : Faults.Kind.values()) {
      for (int step = 0; step < steps.size(); step++) {
        if ((step + kind.ordinal()) % STRIDE != 0 && !steps.get(step).contains("renaming")) {
          continue;
        }
        image.restore();
        faults.failAt(step, kind);
        Throwable failure = catchThrowable(() -> change.action.accept(ledger()));
        faults.heal();
        try {
          checkOutcome(change, kind, failure, image, before, after);
          checkRecovery(change, before, after);
        } catch (AssertionError | RuntimeException e) {
          Stream.ofNullable(failure).forEach(e::addSuppressed);
          throw new AssertionError("%s at step %d, %s".formatted(kind, step, steps.get(step)), e);
        }
        failures += failure == null ? 0 : 1;
        trials++;
      }
    }
    System.out.printf(
        "%s: %d steps, %d faults, %d errors%n", change, steps.size(), trials, failures);
    assertThat(failures).isBetween(1, trials - 1);
  }

  private void checkOutcome(
      Change change,
      Faults.Kind kind,
      Throwable failure,
      FolderImage image,
      Map<Long, Long> before,
      Map<Long, Long> after)
      throws IOException {
    assertThat(faults.openFiles()).as("open files").hasValue(0);
    SharedCache.clear();
    Map<Long, Long> rows = ledger().rows();
    if (failure == null) {
      assertThat(rows).isEqualTo(after);
      return;
    }
    assertThat(failure).hasStackTraceContaining(Faults.MESSAGE);
    // Storage that fails for a moment has damaged nothing, and nobody should be told to repair it.
    assertThat(failure).isNotInstanceOf(DamagedFileException.class);
    if (kind == Faults.Kind.CRASH) {
      assertThat(rows)
          .isIn(before, failure instanceof CommitStateUnknownException ? after : before);
      return;
    }
    assertThat(failure).isNotInstanceOf(CommitStateUnknownException.class);
    assertThat(rows).isEqualTo(before);
    if (change.cleansUp) {
      assertThat(image.added()).isEmpty();
    }
  }

  private void checkRecovery(Change change, Map<Long, Long> before, Map<Long, Long> after) {
    Ledger ledger = ledger();
    if (Objects.equals(ledger.rows(), before)) {
      change.action.accept(ledger);
    }
    SharedCache.clear();
    assertThat(ledger.rows()).isEqualTo(after);
    assertThat(ledger.problems()).isEmpty();
    if (change != Change.CREATE) {
      assertThat(ledger.isIndexed(OLD_INDEX)).as("the older index is whole").isTrue();
      // The key 30 was deleted at a later version, and its tombstone must still know.
      ledger.write(30, 31, 1, id -> false);
      assertThat(ledger.rows()).isEqualTo(after);
    }
  }

  @Test
  void aFullSpillDiskFailsTheWriteAndLeavesNothing() throws IOException {
    fill(false);
    FolderImage image = FolderImage.of(folder);
    int failures = 0;
    for (long space = 0; ; space += 2500) {
      Workspace small = new SmallDisk(spills, new AtomicLong(space));
      Throwable failure = catchThrowable(() -> ledger().write(100, 3000, 1, id -> false, small));
      assertThat(spills).isEmptyDirectory();
      if (failure == null) {
        break;
      }
      assertThat(failure).hasMessageContaining("check the free space");
      assertThat(image.added()).isEmpty();
      failures++;
    }
    assertThat(failures).isGreaterThan(2);
    assertThat(ledger().rows()).containsKeys(100L, 2999L);
  }

  private void fill(boolean withGarbage) {
    Ledger ledger = ledger();
    ledger.create();
    ledger.write(25, 50, 2, id -> id % 10 == 0);
    ledger.buildIndex(OLD_INDEX);
    if (withGarbage) {
      ledger.compact();
    }
  }

  /** As a new process would see the table. */
  private Ledger ledger() {
    return new Ledger(StoredTable.open(storage, "hdfs:/t"), spills);
  }
}
