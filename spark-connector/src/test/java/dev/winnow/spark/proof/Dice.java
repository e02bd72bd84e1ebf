package dev.winnow.spark.proof;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded choices. */
final class Dice {
  private final Random random;

  Dice(long seed) {
    // Random's first draws are nearly the same for neighbouring seeds.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int chances) {
    return below(chances) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  @SafeVarargs
  final <T> T of(T... choices) {
    return choices[below(choices.length)];
  }

  /** One to {@code most} different choices, in any order; none only if there is none to make. */
  <T> List<T> some(List<T> choices, int most) {
    List<T> shuffled = new ArrayList<>(new LinkedHashSet<>(choices));
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, Math.min(shuffled.size(), 1 + below(most)));
  }

  static String list(int count, Supplier<String> item) {
    return Stream.generate(item).limit(count).collect(joining(", "));
  }
}
