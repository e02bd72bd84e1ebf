package dev.winnow.writer.cut;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.value.BucketHash;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.writer.batch.Columns;
import dev.winnow.writer.batch.Piece;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The keys that place a row. Its partition values and its bucket name its group, and a file holds
 * rows of one group only. A group that needs several files is cut along its range keys: the segment
 * key, then the clustering key.
 */
public final class FileKeys implements Serializable {
  private static final long serialVersionUID = 1L;

  /** So many other columns follow the range keys, to share out rows that are equal in those. */
  private static final int TIE_BREAKERS = 2;

  private final Columns columns;
  private final PartitionSpec spec;
  private final Layout layout;
  private final List<SortColumn> segmentKey;
  private final List<SortColumn> rangeKey;

  public FileKeys(Schema schema, PartitionSpec spec, Layout layout) {
    this.columns = new Columns(schema);
    this.spec = spec;
    this.layout = layout;
    this.segmentKey = layout.segmentKey().stream().map(c -> new SortColumn(c, false)).toList();
    List<SortColumn> key = new ArrayList<>(segmentKey);
    key.addAll(layout.clusteringKey());
    List<Integer> used = new ArrayList<>(spec.identitySourceIds());
    key.forEach(column -> used.add(column.column().fieldId()));
    layout.distributionKey().forEach(column -> used.add(column.fieldId()));
    schema.columns().stream()
        .filter(field -> field.type().isPrimitiveType() && !used.contains(field.fieldId()))
        .limit(TIE_BREAKERS)
        .forEach(field -> key.add(new SortColumn(new Term.Column(field), false)));
    layout.distributionKey().forEach(column -> key.add(new SortColumn(column, false)));
    this.rangeKey = List.copyOf(key);
  }

  /** Whether any row may share a file with any other, in any order. */
  public boolean isEmpty() {
    return !isPartitioned() && layout.distributionKey().isEmpty() && fileOrder().isEmpty();
  }

  public boolean isPartitioned() {
    return spec.isPartitioned();
  }

  public int bucketCount() {
    return layout.distributionKey().isEmpty() ? 1 : layout.bucketCount();
  }

  /** The partition values and, last, the bucket. */
  public List<SortVector> group(StructVector batch) {
    List<SortVector> keys = new ArrayList<>();
    for (PartitionField field : spec.fields()) {
      Vector values = columns.get(batch, field.sourceId());
      keys.add(new SortVector(PartitionValues.of(spec, field, values), false));
    }
    int[] hashes = newHashes(batch.size());
    for (Term.Column column : layout.distributionKey()) {
      mix(hashes, column.type(), columns.get(batch, column.fieldId()).flatten());
    }
    long[] buckets = new long[hashes.length];
    int bucketCount = bucketCount();
    Arrays.setAll(buckets, row -> BucketHash.bucket(hashes[row], bucketCount));
    keys.add(new SortVector(new LongVector(buckets.length, null, buckets), false));
    return keys;
  }

  public List<SortVector> range(StructVector batch) {
    return sortKeys(rangeKey, batch);
  }

  /** The order of rows in a file: the clustering key, else the segment key. */
  public List<SortVector> withinFile(StructVector batch) {
    return sortKeys(fileOrder(), batch);
  }

  /**
   * Splits a batch so that each group has one slot, and a partition's buckets have adjacent ones.
   */
  public Stream<Piece> splitByGroup(StructVector batch, int slotCount) {
    List<SortVector> group = group(batch);
    int[] slots = newHashes(batch.size());
    for (SortVector values : group.subList(0, group.size() - 1)) {
      mix(slots, Types.LongType.get(), values.values());
    }
    long[] buckets = ((LongVector) group.get(group.size() - 1).values()).values();
    Arrays.setAll(slots, row -> Math.floorMod(slots[row] + buckets[row], slotCount));
    return Piece.split(batch, slots, slotCount);
  }

  /** The partition of a row, from its {@link #group} keys. */
  public PartitionData partition(List<SortVector> group, int row) {
    return PartitionValues.tuple(spec, group.stream().map(SortVector::values).toList(), row);
  }

  /** The bucket of a row, from its {@link #group} keys. */
  public int bucket(List<SortVector> group, int row) {
    return (int) ((LongVector) group.get(group.size() - 1).values()).values()[row];
  }

  /** The group keys, then the range keys. */
  List<SortVector> all(StructVector batch) {
    List<SortVector> keys = group(batch);
    keys.addAll(range(batch));
    return keys;
  }

  /** Sampled keys, in the form of {@link #all}. */
  List<SortVector> columnsOf(List<KeySample.Entry> entries) {
    List<SortVector> keys = new ArrayList<>();
    for (Types.NestedField field : spec.partitionType().fields()) {
      keys.add(new SortVector(columnOf(entries, keys.size(), field.type()), false));
    }
    keys.add(new SortVector(columnOf(entries, keys.size(), Types.IntegerType.get()), false));
    for (SortColumn key : rangeKey) {
      Type type = columns.schema().findType(key.column().fieldId());
      keys.add(new SortVector(columnOf(entries, keys.size(), type), key.descending()));
    }
    return keys;
  }

  private static Vector columnOf(List<KeySample.Entry> entries, int index, Type type) {
    VectorBuilder values = VectorBuilder.of(type);
    entries.forEach(entry -> values.appendValue(entry.keys().get(index)));
    return values.build();
  }

  private List<SortColumn> fileOrder() {
    return layout.clusteringKey().isEmpty() ? segmentKey : layout.clusteringKey();
  }

  private List<SortVector> sortKeys(List<SortColumn> key, StructVector batch) {
    return key.stream()
        .map(part -> new SortVector(columns.get(batch, part.column().fieldId()), part.descending()))
        .toList();
  }

  private static int[] newHashes(int rows) {
    int[] hashes = new int[rows];
    Arrays.fill(hashes, BucketHash.SEED);
    return hashes;
  }

  private static void mix(int[] hashes, Type type, Vector flat) {
    for (int row = 0; row < hashes.length; row++) {
      if (flat.isNull(row)) {
        continue;
      }
      hashes[row] =
          flat instanceof BytesVector bytes
              ? BucketHash.mix(
                  hashes[row], type, bytes.data(), bytes.starts()[row], bytes.lengths()[row])
              : BucketHash.mix(hashes[row], type, ((LongVector) flat).values()[row]);
    }
  }
}
