package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexBuilder;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.store.FileStore;
import dev.winnow.writer.sample.Sample;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Builds an index on the sample as on a data file, and probes it. Its granules have their real
 * number of rows, so its size and the granules that it keeps in vain carry over to the table.
 */
final class Trials {
  private final Sample sample;
  private final List<Filter.Leaf> leaves;
  private final Map<Index, Trial> done = new HashMap<>();

  /** By leaf, the share of the granules without a match that the index does not rule out. */
  record Trial(double bytesARow, Map<Filter.Leaf, Double> falseShares) {}

  Trials(Sample sample, List<Filter.Leaf> leaves) {
    this.sample = sample;
    this.leaves = leaves;
  }

  Trial of(Index index) {
    return done.computeIfAbsent(index, this::run);
  }

  private Trial run(Index index) {
    Storage storage = sample.table().storage();
    Zones granules = new Zones(sample.size(), sample.table().layout().granularity());
    IndexBuilder builder = new IndexBuilder(granules.zoneRows());
    builder.add(List.of(index), sample.term(index.term()).values());
    StoredFile file = new StoredFile("sample", 0, sample.size());
    Path folder = temporaryFolder();
    String location = folder.resolve("trial.index").toString();
    try (FileIndexes built = FileIndexes.open(storage, file, List.of(location))) {
      double bytes = builder.write(storage, location, file);
      Map<Filter.Leaf, Double> falseShares = new IdentityHashMap<>();
      RowSelection all = RowSelection.unknown(sample.size());
      for (Filter.Leaf leaf : leaves) {
        if (index.serves(leaf) && !(index.kind() instanceof BitmapKind)) {
          falseShares.put(leaf, falseShare(leaf, built.select(index, leaf, all), granules));
        }
      }
      return new Trial(bytes / sample.size(), falseShares);
    } finally {
      FileStore.of(storage, location).deleteTree(folder.toString());
    }
  }

  private double falseShare(Filter.Leaf leaf, RowSelection known, Zones granules) {
    boolean[] passes = sample.term(leaf.term()).test(leaf);
    int empty = 0;
    int kept = 0;
    for (int granule = 0; granule < granules.count(); granule++) {
      int start = granules.start(granule);
      if (IntStream.range(start, granules.end(granule)).noneMatch(row -> passes[row])) {
        empty++;
        kept += known.possible().contains(start) ? 1 : 0;
      }
    }
    return (double) kept / Math.max(1, empty);
  }

  private static Path temporaryFolder() {
    try {
      return Files.createTempDirectory("winnow-advice").toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a temporary folder to try indexes in", e);
    }
  }
}
