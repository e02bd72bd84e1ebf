package dev.winnow.spark.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TaskSharesTest {
  private static TaskShares share(int cores, long... megabytes) {
    return TaskShares.of(
        Arrays.stream(megabytes).map(size -> size << 20).toArray(), cores, 128 << 20);
  }

  @Test
  void smallNeighboursShareATaskThatNeverSpansAHotSlot() {
    TaskShares shares = share(8, 1, 0, 1, 4000, 1, 1, 0);

    assertThat(shares.whole()).containsExactly(new int[] {0, 3}, new int[] {4, 6});
    assertThat(shares.hot()).containsExactly(3);
    assertThat(shares.hotTasks()).isEqualTo(8);
  }

  @Test
  void evenSlotsAreSplitOnlyWhenCoresWouldIdle() {
    assertThat(share(4, 100, 100, 100, 100).hot()).isEmpty();
    assertThat(share(32, 100, 100, 100, 100).hotTasks()).isEqualTo(32);
    assertThat(share(32, 10, 10, 10, 10).hot()).isEmpty();
  }
}
