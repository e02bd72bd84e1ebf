package dev.winnow.reader.parquet;

import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gets the dictionaries of one column through the cache. A large one of numbers stays as it is
 * stored while few rows are read: that halves the room of 32-bit values, and a miss decodes
 * nothing.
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
    if (held == null || !Page.isSame(page, heldPage)) {
      held =
          SharedCache.get(
              keyOf(page), () -> input.decode(() -> read(page)), Dictionary::retainedBytes);
      heldPage = page;
      rowsRead = 0;
    }
    rowsRead += rows;
    if (held instanceof Dictionary.Stored stored
        && stored.size() <= Math.max(ALWAYS_DECODED_VALUES, DECODED_VALUES_A_ROW * rowsRead)) {
      held = new Dictionary.Decoded(conversion.apply(stored.all()));
      SharedCache.put(keyOf(page), held, held.retainedBytes());
    }
    return held;
  }

  private Key keyOf(Page page) {
    return new Key(input.file(), page.offset(), type);
  }

  private Dictionary read(Page page) throws IOException {
    int count = page.valueCount();
    PageValues values = new PageValues(leaf);
    values.load(page.form(), fetcher.another().fetch(page), count);
    return switch (leaf.element().getType()) {
      case INT32, FLOAT, INT64, DOUBLE -> {
        PageBody body = values.plain();
        int width = (int) values.bitsOfValue() / Byte.SIZE;
        yield new Dictionary.Stored(
            Arrays.copyOfRange(body.bytes(), body.start(), body.start() + count * width), width);
      }
      default -> {
        ValueSink sink = ValueSink.plain(leaf, count);
        sink.append(values, Picks.all(count));
        yield new Dictionary.Decoded(conversion.apply(sink.build()));
      }
    };
  }
}
