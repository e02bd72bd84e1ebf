package dev.winnow.format.layout;

import dev.winnow.format.filter.Term;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/**
 * How the files written under one id are arranged. Its columns have the types they had when it was
 * declared, and today's names.
 *
 * @param distributionKey in the order of hashing
 * @param bucketCount 1 when there is no distribution key
 * @param granularity the rows in a granule
 */
public record Layout(
    int id,
    List<Term.Column> distributionKey,
    int bucketCount,
    List<SortColumn> clusteringKey,
    List<Term.Column> segmentKey,
    int granularity,
    Orientation orientation)
    implements Serializable {
  public static final int DEFAULT_BUCKET_COUNT = 16;
  public static final int DEFAULT_GRANULARITY = 1024;

  /** No keys at all. */
  public static final Layout PLAIN =
      new Layout(0, List.of(), 1, List.of(), List.of(), DEFAULT_GRANULARITY);

  public Layout {
    distributionKey = List.copyOf(distributionKey);
    bucketCount = distributionKey.isEmpty() ? 1 : bucketCount;
    clusteringKey = List.copyOf(clusteringKey);
    segmentKey = List.copyOf(segmentKey);
  }

  /** A layout of column storage. */
  public Layout(
      int id,
      List<Term.Column> distributionKey,
      int bucketCount,
      List<SortColumn> clusteringKey,
      List<Term.Column> segmentKey,
      int granularity) {
    this(
        id,
        distributionKey,
        bucketCount,
        clusteringKey,
        segmentKey,
        granularity,
        Orientation.COLUMN);
  }

  /** The columns of all keys. */
  public List<Term.Column> keyColumns() {
    return Stream.of(
            distributionKey, clusteringKey.stream().map(SortColumn::column).toList(), segmentKey)
        .flatMap(List::stream)
        .toList();
  }

  /** Whether the two differ at most in their ids. */
  public boolean arrangesLike(Layout other) {
    return other.equals(
        new Layout(
            other.id,
            distributionKey,
            bucketCount,
            clusteringKey,
            segmentKey,
            granularity,
            orientation));
  }

  /** Whether the two put each row in the same bucket. */
  public boolean spreadsLike(Layout other) {
    return bucketCount == other.bucketCount && distributionKey.equals(other.distributionKey);
  }

  /** Whether the schema has every key column, with the type it has here. */
  public boolean fits(Schema schema) {
    return keyColumns().stream().allMatch(key -> key.type().equals(schema.findType(key.fieldId())));
  }

  /** The same keys under another id, with the types and names that they have in the schema. */
  public Layout redeclared(int newId, Schema schema) {
    UnaryOperator<Term.Column> current = key -> Term.Column.of(schema, key.fieldId());
    return new Layout(
        newId,
        distributionKey.stream().map(current).toList(),
        bucketCount,
        clusteringKey.stream()
            .map(key -> new SortColumn(current.apply(key.column()), key.descending()))
            .toList(),
        segmentKey.stream().map(current).toList(),
        granularity,
        orientation);
  }
}
