package dev.winnow.spark.history;

import dev.winnow.reader.query.ScanCounters;
import java.io.Serializable;
import java.util.Objects;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/** What one scan has read and returned so far. The driver and tasks add to it. */
public final class Tally extends AccumulatorV2<Tally.Figures, Tally.Figures> {
  private static final long serialVersionUID = 1L;
  private static final Figures NONE = new Figures(0, 0, 0);

  /** Null for nothing, also while it is deserialised: a heartbeat may ask for it by then. */
  private volatile @Nullable Figures sum;

  /** The time is that for which the scan's splits were open, summed over them. */
  public record Figures(long rowsRead, long rowsReturned, long nanos) implements Serializable {}

  /** Adds a split that was opened at a time of {@link System#nanoTime}. */
  public void add(ScanCounters counters, long rowsReturned, long openedAt) {
    add(new Figures(counters.read().rows(), rowsReturned, System.nanoTime() - openedAt));
  }

  @Override
  public synchronized void add(Figures more) {
    Figures now = value();
    sum =
        new Figures(
            now.rowsRead + more.rowsRead,
            now.rowsReturned + more.rowsReturned,
            now.nanos + more.nanos);
  }

  @Override
  public void merge(AccumulatorV2<Figures, Figures> other) {
    add(other.value());
  }

  @Override
  public Figures value() {
    return Objects.requireNonNullElse(sum, NONE);
  }

  @Override
  public boolean isZero() {
    return sum == null;
  }

  @Override
  public Tally copy() {
    Tally copy = new Tally();
    copy.sum = sum;
    return copy;
  }

  @Override
  public void reset() {
    sum = null;
  }
}
