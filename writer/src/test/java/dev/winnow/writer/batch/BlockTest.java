package dev.winnow.writer.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.StructVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.Test;

class BlockTest {
  @Test
  void batchesOfAnyTypeSurviveBlocksAndJoining() {
    for (int seed = 0; seed < 200; seed++) {
      RandomVectors random = new RandomVectors(seed);
      Schema schema = random.schema(3);
      BatchBuffer buffer = new BatchBuffer();
      List<Object> expected = new ArrayList<>();
      for (int rows : new int[] {1, 50, 7}) {
        StructVector batch =
            (StructVector)
                random.withDictionaries(new StructVector(rows, null, random.columns(schema, rows)));
        Block block = Block.of(batch);
        StructVector copy =
            new Block(Arrays.copyOf(block.bytes(), block.length()), block.length()).toBatch();
        assertThat(block.length()).isLessThanOrEqualTo(block.bytes().length);
        assertThat(Arrays.stream(RowSizes.each(copy)).sum()).isEqualTo(RowSizes.total(copy));
        buffer.add(copy, 0);
        buffer.add(batch, 0);
        expected.addAll(RandomVectors.rows(batch));
        expected.addAll(RandomVectors.rows(batch));
      }
      assertThat(RandomVectors.rows(buffer.drain())).as("seed %d", seed).isEqualTo(expected);
    }
  }
}
