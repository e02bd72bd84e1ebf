package dev.winnow.reader.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedLongsTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 63, 64, 65, 128, 1000})
  void valuesComeBackWhateverTheirSpread(int size) {
    Random random = new Random(size);
    for (int bits = 0; bits <= Long.SIZE; bits++) {
      long base = random.nextLong();
      long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
      long[] values = random.longs(size).map(value -> base + (value & mask)).toArray();
      PackedLongs packed = pack(values);

      assertThat(IntStream.range(0, packed.size()).mapToLong(packed::get).toArray())
          .as("%d bits", bits)
          .isEqualTo(values);
    }
  }

  @Test
  void closeNumbersTakeLittleMoreThanAByte() {
    long[] values = LongStream.range(0, 10_000).map(i -> (1L << 50) + 3 * i).toArray();

    assertThat(pack(values).retainedBytes()).isBetween(10_000L, 12_500L);
  }

  private static PackedLongs pack(long[] values) {
    PackedLongs.Builder builder = new PackedLongs.Builder(values.length);
    Arrays.stream(values).forEach(builder::add);
    return builder.build();
  }
}
