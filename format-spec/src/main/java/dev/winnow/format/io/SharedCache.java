package dev.winnow.format.io;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The one cache of things decoded from immutable files: manifests, footers, page tables,
 * dictionaries and index blocks. It holds no data page and no query result.
 */
public final class SharedCache {
  /** The system property {@code winnow.cache.bytes}, else an eighth of the heap. */
  static final long BUDGET =
      Long.getLong("winnow.cache.bytes", Runtime.getRuntime().maxMemory() / 8);

  private static final int ENTRY_OVERHEAD = 256;

  /**
   * Caffeine keeps what was used most often, which suits queries that take turns, but shuts out a
   * new query for as long as it remembers the old ones. So an entry expires if it goes unused while
   * twice the budget is loaded. A loop over that much gets no hits, but could have had at most
   * half.
   */
  private static final Duration MAX_IDLE = Duration.of(BUDGET, ChronoUnit.MICROS).multipliedBy(2);

  /** The cache's clock: a loaded byte counts as a microsecond. */
  private static final AtomicLong LOADED_BYTES = new AtomicLong();

  private record Entry(Object value, int bytes) {}

  private static final Cache<Object, Entry> ENTRIES =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(BUDGET)
          .weigher((Object key, Entry entry) -> entry.bytes())
          .ticker(() -> TimeUnit.MICROSECONDS.toNanos(LOADED_BYTES.get()))
          .expireAfterAccess(MAX_IDLE)
          .build();

  private SharedCache() {}

  /**
   * The cached value, or else the loaded one. A loader may use the cache itself, at the price that
   * two threads may both load.
   *
   * @param key a record of a class that is used for one type of value only
   */
  @SuppressWarnings("unchecked")
  public static <V> V get(Record key, Supplier<V> loader, ToLongFunction<V> retainedBytes) {
    Entry entry = ENTRIES.getIfPresent(key);
    if (entry != null) {
      return (V) entry.value();
    }
    V value = loader.get();
    put(key, value, retainedBytes.applyAsLong(value));
    return value;
  }

  /** Takes the place of what the key has now. */
  public static void put(Record key, Object value, long retainedBytes) {
    long bytes = retainedBytes + ENTRY_OVERHEAD;
    if (bytes <= BUDGET) {
      LOADED_BYTES.addAndGet(bytes);
    }
    ENTRIES.put(key, new Entry(value, (int) Math.min(Integer.MAX_VALUE, bytes)));
  }

  /** The cached value, if there is one. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <V> @Nullable V find(Record key) {
    Entry entry = ENTRIES.getIfPresent(key);
    return entry == null ? null : (V) entry.value();
  }

  /** Forgets everything, faults too, so that the next reads come from storage. */
  public static void clear() {
    ENTRIES.invalidateAll();
    Faults.clear();
  }
}
