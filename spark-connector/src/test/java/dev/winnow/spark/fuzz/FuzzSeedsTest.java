package dev.winnow.spark.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays the fuzzer's seeds, and seeded changes of them that favour huge counts and lengths. */
class FuzzSeedsTest {
  private static final int CHANGES = Integer.getInteger("winnow.fuzz.changes", 600);
  private static final byte[] HUGE_VARINT = {-2, -1, -1, -1, 7};

  @ParameterizedTest
  @ValueSource(strings = {"sidecar", "page", "ddl"})
  @Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void changedInputsAreAcceptedOrRefusedInLittleMemory(String name, @TempDir Path folder)
      throws IOException {
    Target target = Target.named(name, folder);
    List<byte[]> seeds = target.seeds();
    for (byte[] seed : seeds) {
      assertThat(target.accepts(seed)).as("seed %d", seeds.indexOf(seed)).isTrue();
    }
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < CHANGES; i++) {
      byte[] input = seeds.get(i % seeds.size()).clone();
      int at = random.nextInt(input.length - HUGE_VARINT.length);
      if (random.nextBoolean()) {
        System.arraycopy(HUGE_VARINT, 0, input, at, HUGE_VARINT.length);
      } else {
        input[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      }
      accepted += Fuzzer.run(target, input) ? 1 : 0;
    }
    // If a checksum stood in the way, next to none would be accepted.
    assertThat(accepted).isBetween(CHANGES / 8, CHANGES - CHANGES / 20);
  }
}
