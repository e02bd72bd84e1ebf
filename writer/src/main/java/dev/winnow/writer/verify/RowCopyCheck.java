package dev.winnow.writer.verify;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.avro.RowFileReader;
import dev.winnow.writer.key.RowHashes;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;

/** Checks that the copy which hybrid storage keeps of a file's rows holds just those rows. */
final class RowCopyCheck {
  private static final int BATCH_ROWS = 4096;
  private static final String REMEDY =
      "; delete it, and then CALL winnow.system.compact, which rewrites each file that lacks its copy";

  private final FileCheck check;
  private final String location;
  private long sumOfData;

  RowCopyCheck(FileCheck check, String location) {
    this.check = check;
    this.location = location;
  }

  /** Takes the next rows of the data file. */
  void add(int[] positions, StructVector rows) {
    sumOfData += sum(positions, rows);
  }

  /** Reads the copy, once all rows of the data file have been added. */
  List<Problem> finish() {
    try {
      return sumOfCopy() == sumOfData
          ? List.of()
          : problem("Its rows are not those of " + check.file().location());
    } catch (DamagedFileException | UncheckedIOException e) {
      return problem(String.valueOf(e.getMessage()));
    }
  }

  private List<Problem> problem(String fault) {
    return List.of(new Problem(Problem.Check.INDEX, location, fault + REMEDY));
  }

  private long sumOfCopy() {
    int rowCount = check.file().rowCount();
    long sum = 0;
    try (RowFileReader reader =
        new RowFileReader(check.indexes().storage(), location, check.file())) {
      for (int start = 0; start < rowCount; ) {
        int[] rows = IntStream.range(start, rowCount).limit(BATCH_ROWS).toArray();
        int count = reader.fit(rows, rows.length);
        List<Vector> columns =
            check.columns().stream().map(column -> reader.read(column, rows, count)).toList();
        sum += sum(rows, new StructVector(count, null, columns));
        start += count;
      }
    }
    return sum;
  }

  private static long sum(int[] positions, StructVector rows) {
    long sum = 0;
    for (int row = 0; row < rows.size(); row++) {
      sum += RowHashes.hashAt(positions[row], rows, row);
    }
    return sum;
  }
}
