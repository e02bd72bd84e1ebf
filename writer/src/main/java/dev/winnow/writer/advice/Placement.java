package dev.winnow.writer.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableVersion;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;

/** All that places a table's rows: its partitioning and its layout. */
public record Placement(PartitionSpec spec, Layout layout) {
  public static Placement of(TableVersion table) {
    return new Placement(table.metadata().spec(), table.layout());
  }

  Placement distributed(List<Term.Column> key, int buckets) {
    return with(key, buckets, layout.clusteringKey(), layout.segmentKey());
  }

  Placement clustered(List<SortColumn> key) {
    return with(layout.distributionKey(), layout.bucketCount(), key, layout.segmentKey());
  }

  Placement segmented(List<Term.Column> key) {
    return with(layout.distributionKey(), layout.bucketCount(), layout.clusteringKey(), key);
  }

  private Placement with(
      List<Term.Column> distribution,
      int buckets,
      List<SortColumn> clustering,
      List<Term.Column> segment) {
    return new Placement(
        spec,
        new Layout(
            layout.id(),
            distribution,
            buckets,
            clustering,
            segment,
            layout.granularity(),
            layout.orientation()));
  }

  /** The columns that decide a row's partition and bucket. */
  List<Term.Column> groupColumns() {
    Stream<Term.Column> sources =
        spec.fields().stream().map(field -> Term.Column.of(spec.schema(), field.sourceId()));
    return Stream.concat(sources, layout.distributionKey().stream()).distinct().toList();
  }

  public boolean hasBucketsOf(Placement other) {
    return layout.spreadsLike(other.layout);
  }

  /** Whether rows change their partition or bucket on the way from other keys to these. */
  boolean movesRowsOf(Placement other) {
    return !spec.equals(other.spec) || !hasBucketsOf(other);
  }
}
