package dev.winnow.spark.history;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.ShapeFolder;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.Shares;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest scans of one table in this application, and which of them are saved. Thread-safe. */
final class TableHistory {
  private static final Logger LOG = LoggerFactory.getLogger(TableHistory.class);
  private static final int MAX_WEIGHT = 1000;

  /** So that one query with a huge list does not push all the others out. */
  private static final int MAX_WEIGHT_OF_ONE = MAX_WEIGHT / 4;

  private static final int SAMPLE_ROWS = 1 << 14;

  /** Patterns are counted in about this many rows, for each save. */
  private static final long ROWS_TO_COUNT = 4_000_000;

  private final String uuid;
  private final Deque<Entry> latest = new ArrayDeque<>();
  private final Deque<Entry> unsaved = new ArrayDeque<>();
  private int latestWeight;
  private int unsavedWeight;
  private @Nullable Destination destination;

  /** Held while the folder is written or read; a query never waits for it. */
  private final Object folderLock = new Object();

  private List<Runs> saved = List.of();

  /** A scan that is heavier than it counts for is kept only while memory lasts. */
  private record Entry(Supplier<@Nullable RecordedScan> scan, long startMillis, int weight) {
    static Entry of(RecordedScan scan) {
      long weight = scan.weight();
      return weight <= MAX_WEIGHT_OF_ONE
          ? new Entry(() -> scan, scan.startMillis(), (int) weight)
          : new Entry(new SoftReference<>(scan)::get, scan.startMillis(), MAX_WEIGHT_OF_ONE);
    }

    Stream<RecordedScan> kept() {
      return Stream.ofNullable(scan.get());
    }
  }

  private record Destination(Storage storage, String table, String folder) {}

  TableHistory(String uuid) {
    this.uuid = uuid;
  }

  /** Tells whether so much is unsaved that it should be saved now. */
  boolean add(RecordedScan scan, TableVersion table, @Nullable String folder) {
    Entry entry = Entry.of(scan);
    synchronized (this) {
      latest.add(entry);
      latestWeight += entry.weight();
      while (latestWeight > MAX_WEIGHT) {
        latestWeight -= latest.remove().weight();
      }
      if (folder == null || unsavedWeight >= 2 * MAX_WEIGHT) {
        return false;
      }
      destination = new Destination(table.storage(), table.location(), folder);
      unsaved.add(entry);
      unsavedWeight += entry.weight();
      return unsavedWeight >= MAX_WEIGHT && unsavedWeight - entry.weight() < MAX_WEIGHT;
    }
  }

  /** The oldest first. */
  synchronized List<RecordedScan> latest() {
    return latest.stream().flatMap(Entry::kept).toList();
  }

  /** What other applications have saved in some folders. */
  List<Runs> savedByOthers(Storage storage, Collection<String> folders) {
    synchronized (folderLock) {
      List<Runs> all = new ArrayList<>();
      for (String folder : folders) {
        try {
          all.addAll(new ShapeFolder(storage, folder).read(uuid));
        } catch (RuntimeException e) {
          LOG.warn("Cannot read the query history in {}: {}", folder, e.toString());
        }
      }
      return Runs.without(Runs.merge(all.stream()), saved);
    }
  }

  /** Saves the shapes of the scans that started up to a time. A failure loses only those. */
  void save(long untilMillis) {
    List<RecordedScan> scans = new ArrayList<>();
    Destination to;
    synchronized (this) {
      while (!unsaved.isEmpty() && unsaved.element().startMillis() <= untilMillis) {
        unsavedWeight -= unsaved.element().weight();
        unsaved.remove().kept().forEach(scans::add);
      }
      to = destination;
    }
    if (to == null || scans.isEmpty()) {
      return;
    }
    try {
      List<Runs> runs = shapes(scans, StoredTable.open(to.storage(), to.table()).find());
      synchronized (folderLock) {
        if (!runs.isEmpty()) {
          new ShapeFolder(to.storage(), to.folder()).add(uuid, runs);
          saved = Runs.merge(Stream.concat(saved.stream(), runs.stream()));
        }
      }
    } catch (Exception e) {
      LOG.warn(
          "Cannot save the query history of {} in {}: {}", to.table(), to.folder(), e.toString());
    }
  }

  /** None if the table is gone or empty, since nothing then tells what the constants select. */
  private List<Runs> shapes(List<RecordedScan> scans, @Nullable TableVersion table) {
    if (table == null || !uuid.equals(table.metadata().uuid())) {
      return List.of();
    }
    Sample sample = new Sample(table, SAMPLE_ROWS);
    Shares shares = new Shares(sample, ROWS_TO_COUNT);
    return Runs.merge(
        scans.stream()
            .filter(scan -> sample.size() > 0 && scan.demand().fits(table.schema()))
            .map(scan -> scan.shaped(shares::of)));
  }
}
