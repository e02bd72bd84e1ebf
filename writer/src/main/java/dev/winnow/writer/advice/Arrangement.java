package dev.winnow.writer.advice;

import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RowSorter;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.cut.Cuts;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.sample.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A sample in the files and the order that a layout gives it, cut into cells. A cell stands for one
 * granule if the sample is the whole table, and else for many: it needs some rows to show anything.
 */
final class Arrangement {
  private static final int MIN_CELL_ROWS = 128;
  private static final double COMPRESSION_OF_ROWS = 1.5;

  private final Sample sample;
  private final Placement keys;
  private final boolean isRewritten;
  private final int[] order;
  private final List<File> files;
  private final int[] starts;
  private final int[] fileOfCell;
  private final int[] cellOfRow;
  private final double blockRows;
  private final double scale;
  private final Map<Term, CellBounds> bounds = new HashMap<>();

  /** A file that ends before a place in the order. Another engine's has no layout. */
  record File(int end, @Nullable Layout layout, int bucket) {}

  private Arrangement(
      Sample sample, Placement keys, boolean isRewritten, int[] order, List<File> files) {
    this.sample = sample;
    this.keys = keys;
    this.isRewritten = isRewritten;
    this.order = order;
    this.files = files;
    this.scale = isRewritten ? sample.scale() * sample.liveShare() : sample.scale();
    this.cellOfRow = new int[order.length];
    this.blockRows =
        keys.layout().orientation() == Orientation.ROW
            ? Math.max(1, BlockTable.BLOCK_BYTES / (sample.rowBytes() * COMPRESSION_OF_ROWS))
            : Double.MAX_VALUE;
    int cellRows = (int) Math.max(MIN_CELL_ROWS, keys.layout().granularity() / scale);
    IntStream.Builder cellStarts = IntStream.builder();
    IntStream.Builder owners = IntStream.builder();
    for (int file = 0, start = 0; file < files.size(); start = files.get(file++).end()) {
      // A short rest joins the cell before it.
      int last = Math.max(start, files.get(file).end() - cellRows / 2);
      for (int at = start; at <= last; at += cellRows) {
        cellStarts.add(at);
        owners.add(file);
      }
    }
    this.starts = cellStarts.add(order.length).build().toArray();
    this.fileOfCell = owners.build().toArray();
    for (int cell = 0; cell < cells(); cell++) {
      for (int at = starts[cell]; at < starts[cell + 1]; at++) {
        cellOfRow[order[at]] = cell;
      }
    }
  }

  /** As the rows are stored now. */
  static Arrangement present(Sample sample) {
    List<File> files = new ArrayList<>();
    int end = 0;
    for (Sample.Taken taken : sample.taken()) {
      DataFileName name = taken.file().name();
      end += taken.rows().length;
      files.add(
          name == null
              ? new File(end, null, 0)
              : new File(end, sample.table().layout(name.layoutId()), name.bucket()));
    }
    return new Arrangement(
        sample, Placement.of(sample.table()), false, RowSorter.order(List.of(), end), files);
  }

  /** As a compaction would leave the rows. */
  static Arrangement rewritten(Sample sample, Placement keys) {
    Layout layout = keys.layout();
    List<SortVector> groups = groups(sample, keys);
    List<SortVector> segment =
        layout.segmentKey().stream().map(c -> key(sample, c, false)).toList();
    List<SortVector> clustering =
        layout.clusteringKey().stream().map(c -> key(sample, c.column(), c.descending())).toList();
    // Files that stay in their bucket are cut anew only along a segment key.
    boolean isCut = !segment.isEmpty() || keys.movesRowsOf(Placement.of(sample.table()));
    List<SortVector> range =
        isCut ? Stream.concat(segment.stream(), clustering.stream()).toList() : List.of();
    long[] sizes = new long[sample.size()];
    Arrays.fill(sizes, (long) Math.ceil(sample.scale() * sample.liveShare() * sample.rowBytes()));
    int[] order = RowSorter.order(groups, sample.size());
    List<File> files = new ArrayList<>();
    for (int start = 0, end; start < order.length; start = end) {
      end = Cuts.endOfRun(groups, order, start);
      int[] group = Arrays.copyOfRange(order, start, end);
      int bucket = (int) ((LongVector) groups.get(groups.size() - 1).values()).values()[group[0]];
      long target = sample.table().settings().targetFileSize();
      RowSorter.sort(sizes[0] * group.length > target ? range : List.of(), group);
      int from = 0;
      for (int to : Cuts.ends(range, group, sizes, target)) {
        int[] rows = Arrays.copyOfRange(group, from, to);
        RowSorter.sort(clustering.isEmpty() ? segment : clustering, rows);
        System.arraycopy(rows, 0, order, start + from, rows.length);
        files.add(new File(start + to, layout, bucket));
        from = to;
      }
    }
    return new Arrangement(sample, keys, true, order, files);
  }

  /** Each row's partition values and then its bucket. */
  private static List<SortVector> groups(Sample sample, Placement keys) {
    List<Term.Column> columns = keys.groupColumns();
    Schema flat = new Schema(columns.stream().map(Term.Column::field).toList());
    return new FileKeys(flat, keys.spec(), keys.layout())
        .group(
            new StructVector(sample.size(), null, columns.stream().map(sample::column).toList()));
  }

  /** Codes have the order of their values, and sort faster. */
  private static SortVector key(Sample sample, Term.Column column, boolean descending) {
    int[] known = sample.term(column).codes();
    long[] codes = new long[known.length];
    Arrays.setAll(codes, row -> known[row]);
    return new SortVector(
        new LongVector(codes.length, sample.column(column).nulls(), codes), descending);
  }

  Sample sample() {
    return sample;
  }

  Placement keys() {
    return keys;
  }

  boolean isRewritten() {
    return isRewritten;
  }

  List<File> files() {
    return files;
  }

  /** How many of the table's files one of these stands for. */
  double fileScale() {
    double sampled = isRewritten ? sample.liveFiles().size() : files.size();
    return sample.liveFiles().size() / sampled;
  }

  /** Deleted ones too, unless a rewrite has dropped them. */
  double tableRows() {
    return scale * sample.size();
  }

  double rowsAFile() {
    return tableRows() / (files.size() * fileScale());
  }

  int cells() {
    return fileOfCell.length;
  }

  int fileOf(int cell) {
    return fileOfCell[cell];
  }

  int cellOf(int row) {
    return cellOfRow[row];
  }

  /** The sampled rows in a cell. */
  int size(int cell) {
    return starts[cell + 1] - starts[cell];
  }

  /** The sample's number for one of a cell's rows. */
  int row(int cell, int index) {
    return order[starts[cell] + index];
  }

  /** The table's rows that a cell stands for. */
  double rows(int cell) {
    return size(cell) * scale;
  }

  double granuleRows(int cell) {
    return Math.min(rows(cell), keys.layout().granularity());
  }

  /** Row storage reads a block for a row, and not a granule. */
  double rowsReadTogether(int cell) {
    return Math.min(granuleRows(cell), blockRows);
  }

  CellBounds bounds(Term term) {
    return bounds.computeIfAbsent(term, unused -> new CellBounds(this, sample.term(term)));
  }

  /** The share of the rows in the fullest bucket; all, unless every file has the layout's. */
  double fullestBucket() {
    Layout layout = keys.layout();
    int[] rows = new int[layout.bucketCount()];
    for (int cell = 0; cell < cells(); cell++) {
      File file = files.get(fileOf(cell));
      if (file.layout() == null || !file.layout().arrangesLike(layout)) {
        return 1;
      }
      rows[file.bucket()] += size(cell);
    }
    return Arrays.stream(rows).max().orElse(0) / (double) order.length;
  }
}
