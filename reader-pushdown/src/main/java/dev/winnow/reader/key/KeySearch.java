package dev.winnow.reader.key;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.Keys;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.Bounds;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Looks for one set of keys in file after file. Not thread-safe. */
public final class KeySearch {
  /**
   * A probe of the index, with the read that confirms it, costs about as much as this many rows.
   */
  public static final int ROWS_A_PROBE = 8;

  /** So few probes cost less than opening a data file. */
  static final int FREE_PROBES = 64;

  private final Storage storage;
  private final KeyIndex index;
  private final Keys keys;
  private final List<ValueSet> ranges;
  private long @Nullable [] sortedHashes;

  /** Takes at least one key. */
  public KeySearch(Storage storage, PrimaryKey key, Keys keys) {
    this.storage = storage;
    this.index = new KeyIndex(key.columns());
    this.keys = keys;
    this.ranges = keys.columns().stream().map(KeySearch::range).toList();
  }

  /**
   * The live rows that may hold one of the keys: few where the file's key index can be used, and
   * else all.
   */
  public RoaringBitmap candidates(KeyFile file) {
    for (int i = 0; i < file.bounds().size(); i++) {
      if (!file.bounds().get(i).overlap(ranges.get(i))) {
        return new RoaringBitmap();
      }
    }
    RoaringBitmap rows = null;
    if (keys.size() <= Math.max(FREE_PROBES, file.stored().rowCount() / ROWS_A_PROBE)) {
      try (FileIndexes indexes = FileIndexes.open(storage, file.stored(), file.sidecars())) {
        rows = indexes.keyRows(index, hashesWithin(file));
      }
    }
    return file.live(rows != null ? rows : file.allRows(), storage);
  }

  /** The hashes, in order, of the keys whose first column lies within the file's bounds. */
  private long[] hashesWithin(KeyFile file) {
    Bounds bounds = file.bounds().isEmpty() ? null : file.bounds().get(0);
    if (bounds != null && bounds.low() != null && bounds.high() != null) {
      ValueSet held = ValueSet.between(bounds.low(), bounds.high());
      if (!ranges.get(0).intersect(held).equals(ranges.get(0))) {
        boolean[] isWithin = held.test(keys.columns().get(0));
        return IntStream.range(0, keys.size())
            .filter(row -> isWithin[row])
            .mapToLong(row -> keys.hashes()[row])
            .sorted()
            .toArray();
      }
    }
    if (sortedHashes == null) {
      sortedHashes = keys.hashes().clone();
      Arrays.sort(sortedHashes);
    }
    return sortedHashes;
  }

  private static ValueSet range(Vector values) {
    SortVector order = new SortVector(values, false);
    int least = 0;
    int greatest = 0;
    for (int row = 1; row < values.size(); row++) {
      least = order.compare(row, order, least) < 0 ? row : least;
      greatest = order.compare(row, order, greatest) > 0 ? row : greatest;
    }
    return ValueSet.between(
        Objects.requireNonNull(values.value(least)),
        Objects.requireNonNull(values.value(greatest)));
  }
}
