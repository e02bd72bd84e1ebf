package dev.winnow.reader.manifest;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.reader.query.ScanCounters.Amount;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Files of one bucket that are neighbours in a manifest, which a query may rule out together. */
public final class FileGroup {
  static final int MAX_FILES = 128;

  private final List<FileEntry> manifest;
  private final int[] positions;
  private final Amount amount;
  private final Map<Term.Column, Bounds> bounds = new ConcurrentHashMap<>(0);

  FileGroup(List<FileEntry> manifest, int[] positions) {
    this.manifest = manifest;
    this.positions = positions;
    this.amount = files().map(file -> Amount.of(file.stored())).reduce(Amount.NONE, Amount::plus);
  }

  /** Its layout and bucket are those of all the files. */
  public @Nullable DataFileName name() {
    return manifest.get(positions[0]).name();
  }

  public PartitionSpec spec() {
    return manifest.get(positions[0]).spec();
  }

  public Amount amount() {
    return amount;
  }

  /** The column's bounds over all the files. */
  public Bounds bounds(Term.Column column) {
    return bounds.computeIfAbsent(
        column,
        absent -> files().map(file -> file.bounds(column)).reduce(Bounds::union).orElseThrow());
  }

  IntStream positions() {
    return Arrays.stream(positions);
  }

  private Stream<FileEntry> files() {
    return positions().mapToObj(manifest::get);
  }
}
