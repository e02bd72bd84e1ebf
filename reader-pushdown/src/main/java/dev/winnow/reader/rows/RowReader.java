package dev.winnow.reader.rows;

import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Returns the columns of the rows that pass, in the order of the slices, up to the limit. */
public final class RowReader implements BatchReader {
  private final ScanSpec spec;
  private final SliceReader slices;
  private long wanted;

  public RowReader(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this.spec = spec;
    this.wanted = spec.query().limit();
    this.slices = new SliceReader(spec, slices, counters, scan -> rowsToRead(scan.candidates()));
  }

  private RoaringBitmap rowsToRead(Candidates candidates) {
    if (!spec.query().hasLimit()) {
      return candidates.rows();
    }
    RoaringBitmap certain = candidates.certain();
    return certain.getCardinality() >= wanted ? certain.limit((int) wanted) : candidates.rows();
  }

  @Override
  public @Nullable Batch next() {
    RowBatch rows = wanted > 0 ? slices.next() : null;
    if (rows != null && rows.size() > wanted) {
      boolean[] isWanted = new boolean[rows.size()];
      Arrays.fill(isWanted, 0, (int) wanted, true);
      rows = rows.where(isWanted, true);
    }
    if (rows == null) {
      close();
      return null;
    }
    wanted -= rows.size();
    return new Batch(rows.size(), rows.values(spec.query().columns()));
  }

  @Override
  public @Nullable StoredFile currentFile() {
    return slices.currentFile();
  }

  @Override
  public void close() {
    slices.close();
  }
}
