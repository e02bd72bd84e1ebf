package dev.winnow.format.index;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.bitmap.BitmapReader;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.dictionary.DictionaryReader;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.ValueRows;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.minmax.MinMaxReader;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Faults;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.Keys;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.Sidecar;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The indexes of one data file. A sidecar that is missing or damaged is warned of once, and then
 * knows nothing. Not thread-safe.
 */
public final class FileIndexes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FileIndexes.class);

  private final StoredFile file;
  private final List<Sidecar> sidecars = new ArrayList<>();

  private FileIndexes(StoredFile file) {
    this.file = file;
  }

  /** Reads nothing yet. Of the sidecars that hold an index, the last one that is intact is used. */
  public static FileIndexes open(Storage storage, StoredFile file, List<String> sidecars) {
    FileIndexes indexes = new FileIndexes(file);
    sidecars.forEach(location -> indexes.sidecars.add(0, new Sidecar(storage, location, file)));
    return indexes;
  }

  /**
   * What the index knows of a leaf that it serves. It is true of all the file's rows; the
   * candidates only decide whether the index is worth reading.
   */
  public RowSelection select(Index index, Filter.Leaf leaf, RowSelection candidates) {
    RowSelection known =
        use(
            index,
            part -> head(part, index).select(new Probe(index.term(), leaf, candidates, part)));
    return known != null ? known : RowSelection.unknown(file.rowCount());
  }

  /** The rows that may hold a key with one of these hashes; null if the index cannot be used. */
  public @Nullable RoaringBitmap keyRows(KeyIndex index, long[] hashes) {
    return hashes.length == 0
        ? new RoaringBitmap()
        : use(index.partKey(), part -> KeyIndex.rows(part, file.rowCount(), hashes));
  }

  public @Nullable GranuleBounds bounds(Term term) {
    return whole(MinMaxKind.EACH_GRANULE, term, (reader, part) -> ((MinMaxReader) reader).bounds());
  }

  public @Nullable ValueRows bitmaps(Term term) {
    return whole(new BitmapKind(), term, (reader, part) -> ((BitmapReader) reader).load(part));
  }

  /** How many values other than null the term has in this file. */
  public @Nullable Integer distinctCount(Term term) {
    Integer count =
        whole(new BitmapKind(), term, (reader, part) -> ((BitmapReader) reader).valueCount());
    return count != null
        ? count
        : whole(
            new DictionaryKind(), term, (reader, part) -> ((DictionaryReader) reader).valueCount());
  }

  /** The bytes that the index takes for this file, or null if it was not built for it. */
  public @Nullable Long size(Index index) {
    return use(index, Part::size);
  }

  /** Whether the key index is there, and is not the one that these keys give. */
  public boolean disagrees(KeyIndex index, Keys keys) {
    return Objects.equals(use(index.partKey(), part -> part.holds(KeyIndex.build(keys))), false);
  }

  /** Whether the index is there, and is not the one that these values give. */
  public boolean disagrees(Index index, TermValues values, int granuleRows) {
    return Objects.equals(
        use(index, part -> part.holds(IndexHead.build(index.kind(), values, granuleRows))), false);
  }

  /** Whether the key index is missing or damaged in storage. */
  public boolean needsBuilding(KeyIndex index) {
    return use(
            index.partKey(),
            part -> {
              part.verify();
              return true;
            })
        == null;
  }

  /** Whether the index is missing or damaged in storage, although it belongs in this file. */
  public boolean needsBuilding(Index index) {
    Function<Part, Boolean> verify =
        part -> {
          part.verify();
          return true;
        };
    if (use(index, verify) != null
        || (index.isAutomatic() && use(index.declinedKey(), verify) != null)) {
      return false;
    }
    boolean hasOtherSource =
        index.kind() instanceof DictionaryKind
            && use(Index.implicit(new BitmapKind(), index.term(), false), verify) != null;
    return !hasOtherSource;
  }

  /**
   * Reads the sidecars whole, and tells by location what is wrong with those that are not intact.
   */
  public Map<String, RuntimeException> faults() {
    Map<String, RuntimeException> faults = new LinkedHashMap<>();
    for (Sidecar sidecar : sidecars) {
      try {
        sidecar.verify();
      } catch (DamagedFileException | UncheckedIOException e) {
        faults.put(sidecar.location(), e);
      }
    }
    return faults;
  }

  /** The bytes of indexes that came from storage rather than from the cache. */
  public long bytesRead() {
    return sidecars.stream().mapToLong(Sidecar::bytesRead).sum();
  }

  /** Something from an index that knows the term's value in every row. */
  private <T> @Nullable T whole(IndexKind kind, Term term, BiFunction<IndexReader, Part, T> read) {
    Index index = Index.implicit(kind, term, false);
    return use(
        index,
        part -> {
          IndexHead head = head(part, index);
          return head.undecided().isEmpty() ? read.apply(head.reader(), part) : null;
        });
  }

  private IndexHead head(Part part, Index index) {
    return IndexHead.of(part, index, file.rowCount());
  }

  private <T> @Nullable T use(Index index, Function<Part, @Nullable T> action) {
    return use(index.partKey(), action);
  }

  private <T> @Nullable T use(String key, Function<Part, @Nullable T> action) {
    for (Sidecar sidecar : sidecars) {
      try {
        Part part = sidecar.part(key);
        if (part != null) {
          return sidecar.<@Nullable T>decode(() -> action.apply(part));
        }
      } catch (DamagedFileException | UncheckedIOException e) {
        warnOnce(sidecar.location(), e);
      }
    }
    return null;
  }

  /** Logs that an index file cannot be used, unless that was logged before. */
  public static void warnOnce(String location, RuntimeException fault) {
    // Killing a task closes its files, which says nothing about them.
    if (!Thread.currentThread().isInterrupted()) {
      Faults.reportOnce(location, () -> warn(fault));
    }
  }

  private static void warn(RuntimeException fault) {
    LOG.warn(
        "{}. Queries stay right, but read more than they need;"
            + " ALTER TABLE ... MATERIALIZE INDEX builds the indexes again.",
        fault.getMessage());
  }

  @Override
  public void close() {
    sidecars.forEach(Sidecar::close);
  }
}
