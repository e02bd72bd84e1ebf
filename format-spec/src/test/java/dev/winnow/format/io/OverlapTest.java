package dev.winnow.format.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverlapTest {
  private static final List<Integer> ITEMS = IntStream.range(0, 20).boxed().toList();

  @Test
  void piecesRunAtOnceAndComeBackInOrder() {
    Phaser allHaveBegun = new Phaser(ITEMS.size());
    assertThat(
            Overlap.map(
                true,
                ITEMS,
                item -> {
                  allHaveBegun.arriveAndAwaitAdvance();
                  return -item;
                }))
        .isEqualTo(ITEMS.stream().map(item -> -item).toList());
  }

  @Test
  void workThatComputesTakesNoMoreThreadsThanCores() {
    AtomicInteger running = new AtomicInteger();
    List<Integer> atOnce =
        Overlap.onCores(
            ITEMS,
            item -> {
              running.incrementAndGet();
              pause();
              return running.getAndDecrement();
            });
    assertThat(atOnce)
        .hasSameSizeAs(ITEMS)
        .allMatch(count -> count <= Runtime.getRuntime().availableProcessors());
  }

  @Test
  void nestedCallsEndWhenThreadsRunOut() {
    AtomicInteger done = new AtomicInteger();
    Overlap.forEach(
        true,
        ITEMS,
        outer ->
            Overlap.forEach(
                true,
                ITEMS,
                inner -> {
                  pause();
                  done.incrementAndGet();
                }));
    assertThat(done).hasValue(400);
  }

  @Test
  void aFailureIsThrownAsItIsOnceNothingRuns() {
    AtomicInteger running = new AtomicInteger();
    RuntimeException failure = new DamagedFileException("file", "it is short");
    assertThatThrownBy(
            () ->
                Overlap.forEach(
                    true,
                    ITEMS,
                    item -> {
                      if (item == 7) {
                        throw failure;
                      }
                      running.incrementAndGet();
                      pause();
                      running.decrementAndGet();
                    }))
        .isSameAs(failure);
    assertThat(running).hasValue(0);
  }

  @Test
  void nearRangesShareARequestAndFarOnesDoNot() {
    long far = 300 + Fetched.GAP + 1;
    assertThat(
            Fetched.join(
                List.of(
                    new ByteRange(far, far + 9),
                    new ByteRange(200, 300),
                    new ByteRange(0, 10),
                    new ByteRange(5, 8))))
        .containsExactly(new ByteRange(0, 300), new ByteRange(far, far + 9));
  }

  private static void pause() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
  }
}
