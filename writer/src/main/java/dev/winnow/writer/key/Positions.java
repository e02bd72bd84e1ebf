package dev.winnow.writer.key;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Rows of several files, by each file's location. */
public final class Positions implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Map<String, RoaringBitmap> byFile = new HashMap<>();

  void add(String location, int position) {
    byFile.computeIfAbsent(location, unused -> new RoaringBitmap()).add(position);
  }

  void addAll(Positions other) {
    other.byFile.forEach(
        (location, rows) ->
            byFile.computeIfAbsent(location, unused -> new RoaringBitmap()).or(rows));
  }

  void remove(String location, RoaringBitmap rows) {
    of(location).andNot(rows);
  }

  void removeAll(Positions other) {
    other.byFile.forEach(this::remove);
  }

  /** The rows of one file. The bitmap must not be changed. */
  public RoaringBitmap of(String location) {
    RoaringBitmap rows = byFile.get(location);
    return rows != null ? rows : new RoaringBitmap();
  }

  public long count() {
    return byFile.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }
}
