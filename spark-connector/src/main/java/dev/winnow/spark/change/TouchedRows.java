package dev.winnow.spark.change;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.LiveFiles;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The stored rows that a statement, or one task of it, has matched: by address, in about a bit
 * each.
 */
final class TouchedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Roaring64NavigableMap matched = new Roaring64NavigableMap(false, false);
  private final Roaring64NavigableMap removed = new Roaring64NavigableMap(false, false);
  private long matches;
  private long updates;

  /** Returns false if the row has been matched before. */
  boolean add(long address, Action action) {
    boolean isFirst = !matched.contains(address);
    matched.addLong(address);
    if (action.removesRow()) {
      removed.addLong(address);
    }
    matches++;
    updates += action == Action.UPDATE ? 1 : 0;
    return isFirst;
  }

  void addAll(TouchedRows other) {
    matched.or(other.matched);
    removed.or(other.removed);
    matches += other.matches;
    updates += other.updates;
  }

  boolean hasRepeats() {
    return matches > matched.getLongCardinality();
  }

  long updates() {
    return updates;
  }

  Map<String, RoaringBitmap> matchedIn(TableVersion table) {
    return byFile(matched, table);
  }

  Map<String, RoaringBitmap> removedIn(TableVersion table) {
    return byFile(removed, table);
  }

  private static Map<String, RoaringBitmap> byFile(
      Roaring64NavigableMap addresses, TableVersion table) {
    TreeMap<Long, String> files = new TreeMap<>();
    LiveFiles.of(table).stream()
        .filter(file -> file.stored().rowCount() > 0)
        .forEach(file -> files.put(file.data().firstRowId(), file.data().location()));
    Map<String, RoaringBitmap> positions = new HashMap<>();
    RoaringBitmap rows = new RoaringBitmap();
    long first = 0;
    long end = 0;
    for (LongIterator ascending = addresses.getLongIterator(); ascending.hasNext(); ) {
      long address = ascending.next();
      if (address >= end) {
        Map.Entry<Long, String> file = requireNonNull(files.floorEntry(address));
        first = file.getKey();
        end = Objects.requireNonNullElse(files.higherKey(first), Long.MAX_VALUE);
        rows = new RoaringBitmap();
        positions.put(file.getValue(), rows);
      }
      rows.add((int) (address - first));
    }
    return positions;
  }
}
