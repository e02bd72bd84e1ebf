package dev.winnow.reader.parquet;

import java.util.List;
import java.util.stream.Stream;

/** Pages in a third of the room that they take as objects. The caller keeps their end rows. */
final class PackedPages {
  private static final int REFERENCE_BYTES = 4;
  private static final int FORM_BYTES = 56;

  private final PackedLongs offsets;
  private final PackedLongs headerSizes;
  private final PackedLongs storedSizes;
  private final PackedLongs sizes;
  private final PackedLongs checksums;
  private final PackedLongs rowCounts;
  private final PackedLongs valueCounts;
  private final Page.Form[] forms;
  private final long formBytes;

  PackedPages(List<Page> pages) {
    offsets = PackedLongs.of(pages, Page::offset);
    headerSizes = PackedLongs.of(pages, Page::headerSize);
    storedSizes = PackedLongs.of(pages, Page::storedSize);
    sizes = PackedLongs.of(pages, Page::size);
    checksums = PackedLongs.of(pages, Page::checksum);
    rowCounts = PackedLongs.of(pages, page -> page.endRow() - page.firstRow());
    valueCounts = PackedLongs.of(pages, Page::valueCount);
    forms = new Page.Form[pages.size()];
    int distinct = 0;
    for (int i = 0; i < forms.length; i++) {
      boolean repeats = i > 0 && pages.get(i).form().equals(forms[i - 1]);
      forms[i] = repeats ? forms[i - 1] : pages.get(i).form();
      distinct += repeats ? 0 : 1;
    }
    formBytes = (long) REFERENCE_BYTES * forms.length + (long) FORM_BYTES * distinct;
  }

  Page get(int index, int endRow) {
    return new Page(
        offsets.get(index),
        (int) headerSizes.get(index),
        (int) storedSizes.get(index),
        (int) sizes.get(index),
        checksums.get(index),
        endRow - (int) rowCounts.get(index),
        endRow,
        (int) valueCounts.get(index),
        forms[index]);
  }

  long retainedBytes() {
    return formBytes
        + Stream.of(offsets, headerSizes, storedSizes, sizes, checksums, rowCounts, valueCounts)
            .mapToLong(PackedLongs::retainedBytes)
            .sum();
  }
}
