package dev.winnow.reader.parquet;

import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gets the dictionaries of one column through the cache. A large one of numbers is kept packed
 * while few rows are read, since whole rows from many files need more of them than the cache holds
 * decoded.
 */
final class DictionaryLoader {
  /** Decoding so few costs no more than decoding one page of rows. */
  private static final int ALWAYS_DECODED_VALUES = 1024;

  /** One full batch of rows then decodes the largest automatic dictionary. */
  private static final int DECODED_VALUES_A_ROW = 64;

  private record Key(StoredFile file, long offset, Type type) {}

  private final FileInput input;
  private final FileField leaf;
  private final Type type;
  private final UnaryOperator<Vector> conversion;
  private final PageFetcher fetcher;

  // Held here so that callers see one instance, whatever the cache evicts.
  private @Nullable Page heldPage;
  private @Nullable Dictionary held;
  private long rowsRead;

  DictionaryLoader(
      FileInput input,
      FileField leaf,
      Type type,
      UnaryOperator<Vector> conversion,
      PageFetcher fetcher) {
    this.input = input;
    this.leaf = leaf;
    this.type = type;
    this.conversion = conversion;
    this.fetcher = fetcher;
  }

  boolean holdsOne() {
    return held != null;
  }

  boolean isAtHand(Page page) {
    return Page.isSame(page, heldPage) || SharedCache.find(keyOf(page)) != null;
  }

  /** The dictionary in the form that suits this many more rows. */
  Dictionary get(Page page, int rows) {
    boolean isHeld = Page.isSame(page, heldPage);
    rowsRead = isHeld ? rowsRead + rows : rows;
    if (held == null || !isHeld) {
      held =
          SharedCache.get(
              keyOf(page), () -> input.decode(() -> read(page)), Dictionary::retainedBytes);
      heldPage = page;
    }
    if (held instanceof Dictionary.Packed && isWorthDecoding(page)) {
      int count = page.valueCount();
      held = decoded(held.valuesOf(Picks.all(count).positions(), count, null));
      SharedCache.put(keyOf(page), held, held.retainedBytes());
    }
    return held;
  }

  private boolean isWorthDecoding(Page page) {
    return page.valueCount() <= Math.max(ALWAYS_DECODED_VALUES, DECODED_VALUES_A_ROW * rowsRead);
  }

  private Key keyOf(Page page) {
    return new Key(input.file(), page.offset(), type);
  }

  private Dictionary read(Page page) throws IOException {
    int count = page.valueCount();
    PageValues values = new PageValues(leaf);
    values.load(page.form(), fetcher.another().fetch(page), count);
    ValueSink sink = ValueSink.plain(leaf, count);
    sink.append(values, Picks.all(count));
    Vector physical = sink.build();
    return physical instanceof LongVector numbers && !isWorthDecoding(page)
        ? packed(numbers)
        : decoded(physical);
  }

  private Dictionary decoded(Vector physical) {
    return new Dictionary.Decoded(conversion.apply(physical));
  }

  private static Dictionary packed(LongVector numbers) {
    PackedLongs.Builder packed = new PackedLongs.Builder(numbers.size());
    for (int i = 0; i < numbers.size(); i++) {
      packed.add(numbers.values()[i]);
    }
    return new Dictionary.Packed(packed.build());
  }
}
