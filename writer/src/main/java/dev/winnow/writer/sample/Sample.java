package dev.winnow.writer.sample;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.DataReader;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.batch.Concatenation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Rows from all over a table, in the order in which they are stored. It takes a few rows from each
 * of many granules, since a page costs the same however much of it is wanted. One snapshot always
 * gives the same sample. Columns are read when they are first asked for. For one thread.
 */
public final class Sample {
  private static final int MAX_FILES = 256;
  private static final int ROWS_A_GRANULE = 16;
  private static final int BATCH_ROWS = 4096;

  /** On remote storage each page is a request. */
  private static final int MAX_REMOTE_GRANULES = 512;

  /** Of rows as they are stored, which bounds the memory that very wide ones take. */
  private static final long MAX_BYTES = 64 << 20;

  private final TableVersion table;
  private final List<FileEntry> live;
  private final List<Taken> taken = new ArrayList<>();
  private final int[] granules;
  private final long tableRows;
  private final double liveShare;
  private final Map<Term.Column, Vector> columns = new HashMap<>();
  private final Map<Term, SampledTerm> terms = new HashMap<>();
  private double shareOfGranule = 1;

  /** The positions of the sampled rows of one file. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Taken(FileEntry file, int[] rows) {}

  /** About this many rows, or all of a table that has no more. */
  public Sample(TableVersion table, int wanted) {
    this.table = table;
    this.live = LiveFiles.of(table);
    this.tableRows = rowsOf(live);
    long deleted = live.stream().mapToLong(FileEntry::deletedRows).sum();
    this.liveShare = Math.max(1.0, tableRows - deleted) / Math.max(1, tableRows);
    int step = (live.size() + MAX_FILES - 1) / MAX_FILES;
    List<FileEntry> files =
        IntStream.range(0, live.size()).filter(i -> i % step == 0).mapToObj(live::get).toList();
    int affordable = (int) Math.min(wanted, Math.max(MAX_FILES, MAX_BYTES / rowBytes()));
    this.granules = choose(files, affordable);
  }

  private static long rowsOf(List<FileEntry> files) {
    return files.stream().mapToLong(file -> file.stored().rowCount()).sum();
  }

  /** Takes one granule from each of equal stretches of the files, and numbers each row's. */
  private int[] choose(List<FileEntry> files, int wanted) {
    int granuleRows = Layout.DEFAULT_GRANULARITY;
    boolean isLocal = !Storage.isRemote(table.location());
    double most = isLocal ? (double) wanted / ROWS_A_GRANULE : MAX_REMOTE_GRANULES;
    double rows = Math.max(1, rowsOf(files));
    double stride = Math.max(1, rows / granuleRows / most);
    shareOfGranule = Math.min(1, wanted * stride / rows);
    SplittableRandom random = new SplittableRandom(tableRows);
    IntStream.Builder owners = IntStream.builder();
    int seen = 0;
    int chosen = 0;
    double next = random.nextDouble(stride);
    for (FileEntry file : files) {
      IntStream.Builder positions = IntStream.builder();
      int rowCount = file.stored().rowCount();
      for (long start = 0; start < rowCount; start += granuleRows) {
        if (++seen > next) {
          for (long row = start; row < Math.min(rowCount, start + granuleRows); row++) {
            if (random.nextDouble() < shareOfGranule) {
              positions.add((int) row);
              owners.add(chosen);
            }
          }
          next = Math.max(seen, ++chosen * stride + random.nextDouble(stride));
        }
      }
      int[] ofFile = positions.build().toArray();
      if (ofFile.length > 0) {
        taken.add(new Taken(file, ofFile));
      }
    }
    return owners.build().toArray();
  }

  public TableVersion table() {
    return table;
  }

  /** All of the table's files, sampled or not. */
  public List<FileEntry> liveFiles() {
    return live;
  }

  public List<Taken> taken() {
    return taken;
  }

  public int size() {
    return granules.length;
  }

  /** Deleted rows too, since they take their place in granules. */
  public long tableRows() {
    return tableRows;
  }

  /** The share of the rows that are not deleted. */
  public double liveShare() {
    return liveShare;
  }

  /** How many of the table's rows one of the sample stands for. */
  public double scale() {
    return (double) tableRows / Math.max(1, size());
  }

  /** The stored bytes of a row. */
  public double rowBytes() {
    double bytes = live.stream().mapToLong(file -> file.stored().size()).sum();
    return Math.max(1, bytes / Math.max(1, tableRows));
  }

  /** A number for the granule that a row came from; they ascend with the rows. */
  int granuleOf(int row) {
    return granules[row];
  }

  /** The chance that a row is in the sample, given that another of its granule is. */
  double shareOfGranule() {
    return shareOfGranule;
  }

  public SampledTerm term(Term term) {
    return terms.computeIfAbsent(
        term,
        unused -> {
          List<Vector> inputs = term.inputs().stream().map(this::column).toList();
          return new SampledTerm(this, TermValues.of(term, inputs, Layout.DEFAULT_GRANULARITY));
        });
  }

  public Vector column(Term.Column column) {
    return columns.computeIfAbsent(
        column,
        unused -> Concatenation.of(taken.parallelStream().map(of -> read(of, column)).toList()));
  }

  private Vector read(Taken from, Term.Column column) {
    List<Vector> batches = new ArrayList<>();
    int[] all = from.rows();
    try (DataReader reader = new DataReader(table.storage(), from.file().stored())) {
      for (int done = 0; done < all.length; ) {
        int[] rows = Arrays.copyOfRange(all, done, Math.min(all.length, done + BATCH_ROWS));
        int count = reader.fit(List.of(column), rows, rows.length);
        // The copy lets go of the pages.
        batches.add(Concatenation.of(List.of(reader.read(column, rows, count))));
        done += count;
      }
    }
    return Concatenation.of(batches);
  }
}
