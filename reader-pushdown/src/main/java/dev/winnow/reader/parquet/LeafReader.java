package dev.winnow.reader.parquet;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.Fetched;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads one Parquet column: a value for each row or, in a list, for each element. */
final class LeafReader {
  private static final int GUESS_LIMIT = 1 << 17;

  private final FileInput input;
  private final FileField leaf;
  private final List<Footer.Chunk> chunks;
  private final Type type;
  private final UnaryOperator<Vector> conversion;
  private final PageFetcher fetcher;
  private final DictionaryLoader dictionaries;
  private final PageLevels pageLevels;
  private final PageValues pageValues;
  private @Nullable PageTable pages;
  private @Nullable Page loaded;
  private @Nullable Levels levels;

  LeafReader(
      FileInput input,
      FileField leaf,
      List<Footer.Chunk> chunks,
      Type type,
      UnaryOperator<Vector> conversion) {
    this.input = input;
    this.leaf = leaf;
    this.chunks = chunks;
    this.type = type;
    this.conversion = conversion;
    this.fetcher = new PageFetcher(input);
    this.dictionaries = new DictionaryLoader(input, leaf, type, conversion, fetcher);
    this.pageLevels = new PageLevels(leaf);
    this.pageValues = new PageValues(leaf);
  }

  /** From now on, each read leaves its levels here. */
  Levels keepLevels() {
    if (levels == null) {
      levels = new Levels(leaf);
      pageLevels.keepDefinitions();
    }
    return levels;
  }

  /** Whether a row may take any number of bytes. */
  boolean isUnbounded() {
    return leaf.repetition() > 0 || ValueKind.of(type) == ValueKind.BYTES;
  }

  boolean hasDictionary() {
    return dictionaries.holdsOne();
  }

  PageTable pages() {
    if (pages == null) {
      pages = PageTable.of(input, leaf, chunks);
    }
    return pages;
  }

  Stream<ByteRange> missingPageTables() {
    return pages != null ? Stream.empty() : PageTable.missing(input, leaf, chunks);
  }

  /** The pages with their dictionaries, or nothing if all of them are at hand. */
  List<ByteRange> rangesToFetch(List<Page> wanted) {
    Stream<Page> missing =
        wanted.stream()
            .flatMap(page -> Stream.ofNullable(page.form().dictionary()))
            .distinct()
            .filter(page -> !dictionaries.isAtHand(page));
    List<Page> needed =
        Stream.concat(missing, wanted.stream().filter(page -> !Page.isSame(page, loaded))).toList();
    return needed.stream().allMatch(fetcher::hasFetched)
        ? List.of()
        : needed.stream().map(page -> new ByteRange(page.offset(), page.end())).toList();
  }

  void hold(Fetched fetched) {
    fetcher.hold(fetched);
  }

  /** In a foreign file the encoding may change from page to page; each stretch makes a piece. */
  Vector read(int[] rows, int count) throws IOException {
    PageTable table = pages();
    if (levels != null) {
      levels.clear();
    }
    List<Vector> pieces = new ArrayList<>(1);
    int index = table.find(rows[0], 0);
    Page first = table.get(index);
    Page.Form form = first.form();
    ValueSink sink = sinkFor(form, expectedValues(first, count));
    for (int from = 0; from < count; index++) {
      index = table.find(rows[from], index);
      Page page = table.get(index);
      int to = table.endOfRows(index, rows, from, count);
      if (!Page.isSame(page.form().dictionary(), form.dictionary())) {
        pieces.add(finish(sink));
        form = page.form();
        sink = sinkFor(form, count - from);
      }
      if (!Page.isSame(page, loaded)) {
        fetcher.prefetch(table, index, rows, to, count);
        load(page);
      }
      Picks entries = pageLevels.entriesOf(new Picks(rows, from, to, page.firstRow()));
      if (levels != null) {
        levels.append(pageLevels, entries);
      }
      pageLevels.append(entries, pageValues, sink);
      boolean rowGoesOn =
          leaf.repetition() > 0
              && index + 1 < table.size()
              && table.get(index + 1).firstRow() == rows[to - 1];
      from = rowGoesOn ? to - 1 : to;
    }
    pieces.add(finish(sink));
    return pieces.size() == 1 ? pieces.get(0) : concatenate(pieces);
  }

  /** A guess from the first page, which spares a list most of the copies of growing. */
  private int expectedValues(Page page, int rows) {
    if (leaf.repetition() == 0) {
      return rows;
    }
    long values = (long) rows * page.valueCount() / Math.max(1, page.endRow() - page.firstRow());
    return (int) Math.min(GUESS_LIMIT, values + values / 8);
  }

  private void load(Page page) throws IOException {
    loaded = null;
    PageBody body = fetcher.fetch(page);
    int valuesStart = pageLevels.load(page, body);
    pageValues.load(page.form(), body.from(valuesStart), pageLevels.valueCount());
    loaded = page;
  }

  private ValueSink sinkFor(Page.Form form, int capacity) {
    Page page = form.dictionary();
    if (page == null) {
      return ValueSink.plain(leaf, capacity);
    }
    return new CodeSink(
        dictionaries.get(page, capacity), chunks.get(0).pageTable() != null, capacity);
  }

  /** A decoded dictionary is in the wanted type already; all other values are physical. */
  private Vector finish(ValueSink sink) {
    Vector vector = sink.build();
    return vector instanceof DictionaryVector ? vector : conversion.apply(vector);
  }

  private static Vector concatenate(List<Vector> pieces) {
    boolean isBytes = pieces.get(0).flatten() instanceof BytesVector;
    VectorBuilder all = VectorBuilder.of(isBytes ? ValueKind.BYTES : ValueKind.LONG);
    for (Vector piece : pieces) {
      all.appendRows(piece, 0, piece.size());
    }
    return all.build();
  }
}
