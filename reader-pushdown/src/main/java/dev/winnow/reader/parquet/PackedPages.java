package dev.winnow.reader.parquet;

import java.util.List;
import java.util.function.ToLongFunction;

/** Pages in as little as a third of their room as objects. The caller keeps their end rows. */
final class PackedPages {
  private static final int REFERENCE_BYTES = 4;

  /** With its level sizes, or its dictionary's page. */
  private static final int FORM_BYTES = 96;

  private enum Field {
    OFFSET(Page::offset),
    HEADER_SIZE(Page::headerSize),
    STORED_SIZE(Page::storedSize),
    SIZE(Page::size),
    CHECKSUM(Page::checksum),
    ROW_COUNT(page -> page.endRow() - page.firstRow()),
    VALUE_COUNT(Page::valueCount);

    @SuppressWarnings("ImmutableEnumChecker")
    private final ToLongFunction<Page> getter;

    Field(ToLongFunction<Page> getter) {
      this.getter = getter;
    }
  }

  /** One field of all pages, then the next, so that neighbours are close. */
  private final PackedLongs fields;

  private final Page.Form[] forms;
  private final long formBytes;

  PackedPages(List<Page> pages) {
    PackedLongs.Builder numbers =
        new PackedLongs.Builder(Math.multiplyExact(Field.values().length, pages.size()));
    for (Field field : Field.values()) {
      for (Page page : pages) {
        numbers.add(field.getter.applyAsLong(page));
      }
    }
    fields = numbers.build();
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
        get(Field.OFFSET, index),
        (int) get(Field.HEADER_SIZE, index),
        (int) get(Field.STORED_SIZE, index),
        (int) get(Field.SIZE, index),
        get(Field.CHECKSUM, index),
        endRow - (int) get(Field.ROW_COUNT, index),
        endRow,
        (int) get(Field.VALUE_COUNT, index),
        forms[index]);
  }

  @SuppressWarnings("EnumOrdinal")
  private long get(Field field, int index) {
    return fields.get(field.ordinal() * forms.length + index);
  }

  long retainedBytes() {
    return formBytes + fields.retainedBytes();
  }
}
