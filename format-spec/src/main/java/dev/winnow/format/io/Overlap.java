package dev.winnow.format.io;

import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs pieces of work at the same time, mostly such as wait for a remote store. The threads are
 * made for each call, which costs little beside a request, so that they have the caller's Hadoop
 * user, class loader and session. The caller works too, so calls may nest and never wait for a
 * thread.
 */
public final class Overlap {
  /** For the whole process, and well within the 500 connections that S3A keeps. */
  private static final Semaphore HELPERS = new Semaphore(128);

  private static final Semaphore SPARE_CORES =
      new Semaphore(Runtime.getRuntime().availableProcessors() - 1);

  private final int count;
  private final Semaphore spareThreads;
  private final IntConsumer work;
  private final AtomicInteger next = new AtomicInteger();
  private final Queue<Thread> helpers = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  private Overlap(int count, Semaphore spareThreads, IntConsumer work) {
    this.count = count;
    this.spareThreads = spareThreads;
    this.work = work;
  }

  /**
   * The results in the order of the items. No work is left running when this returns or throws.
   *
   * @param waits whether the work waits for a store; if not, the caller does it all in turn
   */
  public static <T, R extends @Nullable Object> List<R> map(
      boolean waits, List<T> items, Function<T, R> work) {
    if (!waits || items.size() < 2) {
      List<R> results = new ArrayList<>(items.size());
      items.forEach(item -> results.add(work.apply(item)));
      return results;
    }
    return map(HELPERS, items, work);
  }

  /**
   * As {@link #map}, for work that computes: all callers share one helper for each further core.
   */
  public static <T, R extends @Nullable Object> List<R> onCores(
      List<T> items, Function<T, R> work) {
    return map(SPARE_CORES, items, work);
  }

  private static <T, R extends @Nullable Object> List<R> map(
      Semaphore spareThreads, List<T> items, Function<T, R> work) {
    List<R> results = new ArrayList<>(Collections.nCopies(items.size(), null));
    new Overlap(items.size(), spareThreads, i -> results.set(i, work.apply(items.get(i)))).run();
    return results;
  }

  /** Likewise for work that has no result. */
  public static <T> void forEach(boolean waits, List<T> items, Consumer<T> work) {
    map(
        waits,
        items,
        item -> {
          work.accept(item);
          return item;
        });
  }

  private void run() {
    take();
    boolean isInterrupted = false;
    // A helper adds those that it starts before it ends.
    for (Thread helper = helpers.peek(); helper != null; helper = helpers.peek()) {
      try {
        helper.join();
        helpers.remove();
      } catch (InterruptedException e) {
        isInterrupted = true;
        failure.compareAndSet(
            null, new UncheckedIOException(new InterruptedIOException("The read was cancelled")));
        helpers.forEach(Thread::interrupt);
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (failure.get() instanceof Error error) {
      throw error;
    } else if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    } else if (failure.get() != null) {
      throw new IllegalStateException(failure.get());
    }
  }

  /** Each piece that is begun calls for more help, so quick pieces start few threads. */
  private void take() {
    try {
      for (int i = next.getAndIncrement();
          i < count && failure.get() == null;
          i = next.getAndIncrement()) {
        for (int more = 0;
            more < 2 && next.get() + more < count && spareThreads.tryAcquire();
            more++) {
          startHelper();
        }
        work.accept(i);
      }
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
    }
  }

  private void startHelper() {
    Thread helper =
        new Thread(
            () -> {
              take();
              spareThreads.release();
            },
            "winnow-helper");
    helper.setDaemon(true);
    helper.start();
    helpers.add(helper);
  }
}
