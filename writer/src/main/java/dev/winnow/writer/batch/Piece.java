package dev.winnow.writer.batch;

import dev.winnow.format.vector.StructVector;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of a batch that go to one destination. */
public record Piece(int destination, StructVector rows) {
  /** Splits a batch by each row's destination, keeping the order of rows. No piece is empty. */
  public static Stream<Piece> split(StructVector batch, int[] destinations, int destinationCount) {
    int[] counts = new int[destinationCount];
    for (int destination : destinations) {
      counts[destination]++;
    }
    int[][] rows = new int[destinationCount][];
    for (int row = destinations.length - 1; row >= 0; row--) {
      int destination = destinations[row];
      if (rows[destination] == null) {
        rows[destination] = new int[counts[destination]];
      }
      rows[destination][--counts[destination]] = row;
    }
    return IntStream.range(0, destinationCount)
        .filter(destination -> Objects.nonNull(rows[destination]))
        .mapToObj(destination -> new Piece(destination, take(batch, rows[destination])));
  }

  /** Some rows of a batch, given in ascending order. */
  public static StructVector take(StructVector batch, int[] rows) {
    return rows.length == batch.size() ? batch : batch.take(rows, rows.length);
  }
}
