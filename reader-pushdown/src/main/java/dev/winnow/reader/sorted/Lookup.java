package dev.winnow.reader.sorted;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.vector.LongVector;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Turns the entries that a query wants into positions in data files. */
final class Lookup {
  private Lookup() {}

  /**
   * Null if there are more than so many entries, or a run cannot be read.
   *
   * @param plans one for each run, which returns its entries' numbers
   */
  static @Nullable Map<FileEntry, RoaringBitmap> positions(
      List<LiveRun> runs, List<ScanPlan> plans, long most) {
    Map<FileEntry, RoaringBitmap> positions = new LinkedHashMap<>();
    long count = 0;
    for (int i = 0; i < runs.size(); i++) {
      LongStream.Builder entries = LongStream.builder();
      try (BatchReader reader = plans.get(i).wholeSplit().open(new ScanCounters())) {
        for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
          count += batch.size();
          if (count > most) {
            return null;
          }
          long[] numbers = ((LongVector) batch.vectors().get(0).flatten()).values();
          Arrays.stream(numbers, 0, batch.size()).forEach(entries);
        }
        runs.get(i).locate(entries.build().toArray(), positions);
      } catch (DamagedFileException | UncheckedIOException e) {
        LiveRun.failed(runs.get(i).location(), e);
        return null;
      }
    }
    return positions;
  }
}
