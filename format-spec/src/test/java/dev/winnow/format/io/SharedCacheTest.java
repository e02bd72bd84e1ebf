package dev.winnow.format.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The entries only claim their sizes, so filling the cache takes little memory. */
class SharedCacheTest {
  /** Uses so many entries, which together take this share of the cache. */
  private record Query(int entries, double share) {
    private record Key(Query query, int entry) {}

    /** How many entries had to be loaded. */
    int run() {
      AtomicInteger loads = new AtomicInteger();
      long bytes = (long) (SharedCache.BUDGET * share / entries);
      for (int entry = 0; entry < entries; entry++) {
        SharedCache.get(new Key(this, entry), loads::incrementAndGet, value -> bytes);
      }
      return loads.get();
    }

    int loadsOfLastRun(int runs) {
      return IntStream.range(0, runs).map(run -> run()).toArray()[runs - 1];
    }
  }

  @BeforeEach
  @AfterEach
  void clear() {
    SharedCache.clear();
  }

  @Test
  void aNewQueryTakesThePlaceOfOneThatUsedToRunOften() {
    new Query(5_000, 0.95).loadsOfLastRun(20);
    assertThat(new Query(50, 0.5).loadsOfLastRun(9)).isZero();
  }

  @Test
  void aQueryThatOutgrowsTheCacheKeepsWhatFits() {
    assertThat(new Query(300, 1.5).loadsOfLastRun(20)).isBetween(100, 225);
  }

  @Test
  void whatIsTooLargeToKeepAgesNothing() {
    Query small = new Query(10, 0.001);
    small.run();
    assertThat(new Query(5, 5.5).run()).isEqualTo(5);
    assertThat(small.run()).isZero();
  }
}
