package dev.winnow.writer;

import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.vector.RowSorter;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.Piece;
import dev.winnow.writer.batch.RowSizes;
import dev.winnow.writer.cut.Cuts;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.index.SidecarWriter;
import dev.winnow.writer.parquet.WrittenFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;

/** Writes rows that are in memory: for each partition and bucket, files with disjoint ranges. */
final class GroupWriter {
  private static final int MAX_GROUPS = 200_000;

  private final WritePlan plan;
  private final FileKeys keys;
  private final ColumnEncoder encoder;
  private final FileSizes fileSizes;
  private final DataWriter data;
  private final List<DataFile> files = new ArrayList<>();
  private final List<String> begun = new ArrayList<>();
  private int groupCount;

  GroupWriter(WritePlan plan) {
    this.plan = plan;
    this.keys = plan.keys();
    this.encoder = new ColumnEncoder(plan.settings());
    this.fileSizes = new FileSizes(plan.settings());
    this.data = new DataWriter(plan);
  }

  List<DataFile> files() {
    return List.copyOf(files);
  }

  /** The location of every data file so far, finished or not. */
  List<String> begun() {
    return begun;
  }

  void write(StructVector batch) {
    List<SortVector> groups = keys.group(batch);
    int[] order = RowSorter.order(groups, batch.size());
    count(groups, order);
    for (int start = 0, end; start < order.length; start = end) {
      end = Cuts.endOfRun(groups, order, start);
      PartitionData partition = keys.partition(groups, order[start]);
      int bucket = keys.bucket(groups, order[start]);
      writeGroup(Piece.take(batch, Arrays.copyOfRange(order, start, end)), partition, bucket);
    }
  }

  /** Refuses a partitioning that is far too fine, before it has filled the store with files. */
  private void count(List<SortVector> groups, int[] order) {
    for (int start = 0; start < order.length; start = Cuts.endOfRun(groups, order, start)) {
      if (++groupCount > MAX_GROUPS) {
        throw new IllegalArgumentException(
            "One task of this write has rows for more than %d partitions and buckets, each of which takes a file. Partition by a coarser value, such as days(ts), and put the column in the clustering_key"
                .formatted(MAX_GROUPS));
      }
    }
  }

  private void writeGroup(StructVector group, PartitionData partition, int bucket) {
    long bytes = RowSizes.total(group);
    if (bytes <= plan.settings().targetFileSize()) {
      writeFile(group, partition, bucket);
      return;
    }
    long[] sizes = RowSizes.each(group);
    int[] order = RowSorter.order(List.of(), group.size());
    long limit = fileSizes.bytesOfRowsPerFile(group, order, sizes);
    List<SortVector> range = keys.isEmpty() || bytes <= limit ? List.of() : keys.range(group);
    RowSorter.sort(range, order);
    int start = 0;
    for (int end : Cuts.ends(range, order, sizes, limit)) {
      int[] rows = Arrays.copyOfRange(order, start, end);
      // Back in the order of arrival, which ties keep and which reads memory in sequence.
      Arrays.sort(rows);
      writeFile(Piece.take(group, rows), partition, bucket);
      start = end;
    }
  }

  private void writeFile(StructVector rows, PartitionData partition, int bucket) {
    List<SortVector> sortKeys = keys.withinFile(rows);
    int[] order = RowSorter.order(sortKeys, rows.size());
    List<Vector> columns = new ArrayList<>();
    for (int i = 0; i < rows.fields().size(); i++) {
      // Encoding comes first: it reads values in sequence, and leaves only codes to be moved.
      Vector encoded = encoder.encode(plan.schema().columns().get(i), rows.fields().get(i));
      columns.add(sortKeys.isEmpty() ? encoded : encoded.take(order, order.length));
    }
    FileFormat format = plan.layout().orientation().dataFormat();
    String location =
        plan.location() + "/data/" + DataFileName.create(plan.layout().id(), bucket, format);
    begun.add(location);
    WrittenFile written = data.write(location, columns);
    FileStore.of(plan.storage(), location).sync(location);
    SidecarWriter.write(plan.indexes(), written.file(), plan.schema(), columns);
    fileSizes.observe(RowSizes.total(rows), written.file().size());
    files.add(
        DataFiles.builder(plan.spec())
            .withPath(location)
            .withFormat(format)
            .withPartition(partition)
            .withFileSizeInBytes(written.file().size())
            .withMetrics(written.metrics())
            .build());
  }
}
