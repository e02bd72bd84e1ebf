package dev.winnow.spark.catalyst.join;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortExec;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** The rows of one task, with each group of neighbours that tie in one order sorted in another. */
final class SortedTies extends AbstractIterator<InternalRow> {
  /** Spark's sorter, which can spill but is slow to start, takes a group past this size. */
  private static final long MAX_HELD_BYTES = 8 << 20;

  private static final int OBJECT_BYTES_A_ROW = 64;

  private final Iterator<InternalRow> input;
  private final Comparator<InternalRow> given;
  private final Comparator<InternalRow> rest;
  private final SortExec sort;
  private final List<UnsafeRow> held = new ArrayList<>();
  private int returned;
  private @Nullable Iterator<InternalRow> large;
  private @Nullable UnsafeRow ahead;

  SortedTies(Iterator<InternalRow> input, Comparator<InternalRow> given, SortExec sort) {
    this.input = input;
    this.given = given;
    this.rest = RowOrdering.create(sort.sortOrder(), sort.output());
    this.sort = sort;
    take();
  }

  @Override
  public boolean hasNext() {
    if (large != null && !large.hasNext()) {
      large = null;
    }
    return large != null || returned < held.size() || ahead != null;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (large == null && returned == held.size()) {
      UnsafeRow first = requireNonNull(take());
      if (!ties(first)) {
        return first;
      }
      sortGroup(first);
    }
    return large == null ? held.get(returned++) : large.next();
  }

  private void sortGroup(UnsafeRow first) {
    held.clear();
    held.add(first);
    returned = 0;
    for (long bytes = 0; ties(first); ) {
      UnsafeRow row = requireNonNull(take());
      held.add(row);
      bytes += OBJECT_BYTES_A_ROW + row.getSizeInBytes();
      if (bytes > MAX_HELD_BYTES) {
        large = sortedBySpark(first);
        held.clear();
        return;
      }
    }
    held.sort(rest);
  }

  private Iterator<InternalRow> sortedBySpark(UnsafeRow first) {
    Iterator<UnsafeRow> others =
        asScala(
            Stream.generate(() -> ties(first) ? take() : null)
                .takeWhile(Objects::nonNull)
                .iterator());
    try {
      return sort.createSorter().sort(asScala(held.iterator()).concat(() -> others));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean ties(InternalRow first) {
    return ahead != null && given.compare(first, ahead) == 0;
  }

  private @Nullable UnsafeRow take() {
    UnsafeRow taken = ahead;
    ahead = input.hasNext() ? ((UnsafeRow) input.next()).copy() : null;
    return taken;
  }
}
