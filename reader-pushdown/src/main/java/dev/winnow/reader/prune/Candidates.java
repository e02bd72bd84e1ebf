package dev.winnow.reader.prune;

import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a file that its indexes could not rule out, and what is left to check of them. */
public record Candidates(RoaringBitmap rows, List<Residual> residuals) implements Serializable {
  /** A conjunct, by its number, that the indexes did not settle, and the rows known to pass it. */
  public record Residual(int conjunct, RoaringBitmap certain) implements Serializable {}

  /** The candidates that are known to pass. */
  public RoaringBitmap certain() {
    RoaringBitmap certain = rows;
    for (Residual residual : residuals) {
      certain = RoaringBitmap.and(certain, residual.certain());
    }
    return certain;
  }

  public long sizeInBytes() {
    return rows.getLongSizeInBytes()
        + residuals.stream().mapToLong(residual -> residual.certain().getLongSizeInBytes()).sum();
  }
}
