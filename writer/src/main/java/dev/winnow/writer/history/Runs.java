package dev.winnow.writer.history;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How often queries of one shape ran, and what they took in all.
 *
 * @param lastMillis when the last of them started
 */
public record Runs(
    Shape shape, long count, long lastMillis, long rowsRead, long rowsReturned, long micros) {
  /** The most shapes that are kept of one table. */
  public static final int MAX_SHAPES = 256;

  public Runs {
    Objects.requireNonNull(shape);
  }

  /** One for each shape, the most frequent first. Past the limit, the newest get half the room. */
  public static List<Runs> merge(Stream<Runs> all) {
    List<Runs> merged =
        all
            .collect(
                Collectors.toMap(
                    Runs::shape, runs -> runs, (a, b) -> a.plus(b, 1), LinkedHashMap::new))
            .values()
            .stream()
            .sorted(Comparator.comparingLong(Runs::count).reversed())
            .toList();
    Stream<Runs> newest =
        merged.stream()
            .skip(MAX_SHAPES / 2)
            .sorted(Comparator.comparingLong(Runs::lastMillis).reversed());
    return Stream.concat(merged.stream().limit(MAX_SHAPES / 2), newest).limit(MAX_SHAPES).toList();
  }

  /** What is left of some runs without others that are among them. */
  public static List<Runs> without(List<Runs> all, List<Runs> some) {
    Map<Shape, Runs> byShape = some.stream().collect(Collectors.toMap(Runs::shape, runs -> runs));
    return all.stream()
        .map(
            runs -> byShape.containsKey(runs.shape) ? runs.plus(byShape.get(runs.shape), -1) : runs)
        .filter(runs -> runs.count > 0)
        .toList();
  }

  private Runs plus(Runs other, int sign) {
    return new Runs(
        shape,
        count + sign * other.count,
        Math.max(lastMillis, other.lastMillis),
        rowsRead + sign * other.rowsRead,
        rowsReturned + sign * other.rowsReturned,
        micros + sign * other.micros);
  }
}
