package dev.winnow.format.index;

import java.util.Map;

/**
 * The options of a sorted index.
 *
 * @param hashPartitions 0 if the index is not hashed
 */
public record SortedOptions(int hashPartitions) {
  public static final String KIND = "sorted";

  private static final String HASHED = "hashed";
  private static final String PARTITIONS = "hash_partitions";
  private static final int DEFAULT_PARTITIONS = 16;
  private static final int MAX_PARTITIONS = 1024;

  /** Throws an error that says what is wrong with them. A number of partitions implies hashing. */
  public static SortedOptions of(Map<String, String> options) {
    IndexOptions given = new IndexOptions(KIND, options);
    int partitions = given.integer(PARTITIONS, 0, 1, MAX_PARTITIONS);
    boolean isHashed = given.flag(HASHED, partitions > 0);
    given.requireAllRead();
    if (!isHashed && partitions > 0) {
      throw new IllegalArgumentException(
          "hash_partitions is given, but hashed is false; leave one out");
    }
    return new SortedOptions(isHashed && partitions == 0 ? DEFAULT_PARTITIONS : partitions);
  }

  /** As a definition keeps them. */
  public Map<String, String> byName() {
    return hashPartitions == 0
        ? Map.of()
        : Map.of(HASHED, "true", PARTITIONS, Integer.toString(hashPartitions));
  }
}
