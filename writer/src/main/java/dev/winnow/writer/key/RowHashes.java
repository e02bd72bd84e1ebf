package dev.winnow.writer.key;

import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.key.RowFetcher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Hashes whole rows, to tell a row that was sent twice from two rows of one key. */
public final class RowHashes {
  private RowHashes() {}

  /** A hash for each of the given entries, at its number; 0 for the others. */
  static long[] of(KeyCheck check, Entries entries, BitSet wanted) {
    // Within a source, a position and then the entry that has it.
    Map<Integer, List<Long>> bySource = new HashMap<>();
    wanted.stream()
        .forEach(
            row ->
                bySource
                    .computeIfAbsent(entries.source(row), unused -> new ArrayList<>())
                    .add((long) entries.position(row) << Integer.SIZE | row));
    RowFetcher fetcher = new RowFetcher(check.storage(), check.columns());
    long[] hashes = new long[entries.size()];
    bySource.forEach(
        (source, places) -> {
          Collections.sort(places);
          RoaringBitmap positions = new RoaringBitmap();
          places.forEach(place -> positions.add((int) (place >>> Integer.SIZE)));
          Iterator<Long> next = places.iterator();
          fetcher.fetch(
              check.sources().get(source).file().stored(),
              positions,
              (batch, columns) -> {
                StructVector rows = new StructVector(batch.length, null, columns);
                for (int row = 0; row < batch.length; row++) {
                  hashes[next.next().intValue()] = hash(rows, row);
                }
              });
        });
    return hashes;
  }

  /** The hash of a value and its place. A sum of these tells two sets of rows apart. */
  public static long hashAt(long place, Vector values, int row) {
    return KeyHash.of(KeyHash.of(place) ^ hash(values, row));
  }

  private static long hash(Vector values, int row) {
    if (values.isNull(row)) {
      return KeyHash.NULL;
    }
    long hash = 0;
    if (values instanceof StructVector struct) {
      for (Vector field : struct.fields()) {
        hash = KeyHash.of(hash) ^ hash(field, row);
      }
    } else if (values instanceof ListVector lists) {
      for (int element = lists.offsets()[row]; element < lists.offsets()[row + 1]; element++) {
        hash = KeyHash.of(hash) ^ hash(lists.elements(), element);
      }
    } else if (values instanceof DictionaryVector coded) {
      return KeyHash.of(coded.dictionary(), coded.codes()[row]);
    } else {
      return KeyHash.of(values, row);
    }
    return KeyHash.of(hash + 1);
  }
}
