package dev.winnow.writer.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.DataReader;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.batch.Columns;
import dev.winnow.writer.batch.Concatenation;
import dev.winnow.writer.batch.RowSizes;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.cut.KeySample;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one new run, as they are read from data files.
 *
 * @param plan writes the run's files
 * @param starts the number of each data file's first row
 */
public record RunInput(
    String indexName,
    List<SortedIndex.Key> keys,
    WritePlan plan,
    List<Source> sources,
    List<Long> starts)
    implements Serializable {
  private static final int BATCH_ROWS = 1 << 16;
  private static final int SAMPLE_KEYS = 2048;

  /** Where no key can be refused, a survey looks at one row in so many. */
  private static final int SAMPLE_STRIDE = 61;

  /** A data file to index. */
  public record Source(StoredFile file, @Nullable DeletionVector deletes) implements Serializable {}

  /**
   * What a first look at some of the files found.
   *
   * @param declined the files in which a key cannot be computed, or is too long
   * @param longestKey the bytes of the longest key that is too long and whose row is not deleted
   */
  public record Survey(KeySample sample, long bytes, Set<Integer> declined, long longestKey)
      implements Serializable {}

  static RunInput of(SortedIndex index, List<FileEntry> files) {
    List<Source> sources = new ArrayList<>();
    List<Long> starts = new ArrayList<>();
    long rows = 0;
    for (FileEntry file : files) {
      sources.add(new Source(file.stored(), file.deletionVector()));
      starts.add(rows);
      rows += file.stored().rowCount();
    }
    return new RunInput(index.name(), index.keys(), WritePlan.of(index.shape()), sources, starts);
  }

  public long rows() {
    return sources.stream().mapToLong(source -> source.file().rowCount()).sum();
  }

  /** Samples the keys of the files with these numbers, and finds those that cannot be indexed. */
  public Survey survey(Iterator<Integer> files) {
    boolean isSafe =
        keys.stream()
            .allMatch(
                key ->
                    key.term() instanceof Term.Column
                        && ValueKind.of(key.term().type()) == ValueKind.LONG);
    int stride = isSafe ? SAMPLE_STRIDE : 1;
    KeySample sample = new KeySample(SAMPLE_KEYS);
    FileKeys fileKeys = plan.keys();
    Set<Integer> declined = new HashSet<>();
    long bytes = 0;
    long longest = 0;
    while (files.hasNext()) {
      int file = files.next();
      try {
        for (Iterator<StructVector> batches = batches(file, stride); batches.hasNext(); ) {
          StructVector batch = batches.next();
          sample.add(fileKeys, batch);
          bytes += stride * RowSizes.total(batch);
          long[] sizes = keyBytes(batch);
          for (int row = 0; row < sizes.length; row++) {
            if (sizes[row] > SortedIndex.MAX_KEY_BYTES) {
              declined.add(file);
              longest = isDeleted(file, batch, row) ? longest : Math.max(longest, sizes[row]);
            }
          }
        }
      } catch (FailedKey e) {
        declined.add(file);
      }
    }
    return new Survey(sample, bytes, declined, longest);
  }

  /** The entries of a file that was not declined, with the fields of the plan's schema. */
  public Iterator<StructVector> entries(int file) {
    return batches(file, 1);
  }

  private long[] keyBytes(StructVector batch) {
    long[] sizes = new long[batch.size()];
    for (SortedIndex.Key key : keys) {
      Vector values = new Columns(plan.schema()).get(batch, key.column().fieldId());
      for (int row = 0; row < sizes.length; row++) {
        sizes[row] +=
            values.isNull(row)
                ? 0
                : values instanceof BytesVector bytes ? bytes.lengths()[row] : Long.BYTES;
      }
    }
    return sizes;
  }

  private boolean isDeleted(int file, StructVector batch, int row) {
    DeletionVector deletes = sources.get(file).deletes();
    long entry = ((LongVector) batch.fields().get(0)).values()[row];
    return deletes != null
        && deletes.rows(plan.storage()).contains((int) (entry - starts.get(file)));
  }

  /** Opens the file anew for each batch, so that a caller may stop at any time. */
  private Iterator<StructVector> batches(int file, int stride) {
    StoredFile stored = sources.get(file).file();
    return new Iterator<>() {
      private long next;

      @Override
      public boolean hasNext() {
        return next < stored.rowCount();
      }

      @Override
      public StructVector next() {
        int first = (int) next;
        int[] rows = new int[Math.min(BATCH_ROWS, (stored.rowCount() - first - 1) / stride + 1)];
        Arrays.setAll(rows, i -> first + i * stride);
        try (DataReader data = new DataReader(plan.storage(), stored)) {
          StructVector batch = read(data, starts.get(file), rows);
          next += (long) batch.size() * stride;
          return batch;
        }
      }
    };
  }

  /** The entries of as many of the leading rows as fit in a batch. */
  private StructVector read(DataReader data, long start, int[] rows) {
    List<Types.NestedField> fields = plan.schema().columns();
    List<Term> terms =
        fields.subList(1, fields.size()).stream()
            .map(field -> SortedIndex.termOf(keys, new Term.Column(field)))
            .toList();
    int count =
        data.fit(
            terms.stream().flatMap(term -> term.inputs().stream()).toList(), rows, rows.length);
    List<Vector> columns = new ArrayList<>();
    columns.add(
        new LongVector(
            count, null, Arrays.stream(rows, 0, count).mapToLong(row -> start + row).toArray()));
    for (Term term : terms) {
      List<Vector> inputs =
          term.inputs().stream().map(input -> data.read(input, rows, count)).toList();
      Vector values =
          term instanceof Term.Expression expression ? compute(expression, inputs) : inputs.get(0);
      columns.add(Concatenation.of(List.of(values)));
    }
    return new StructVector(count, null, columns);
  }

  private Vector compute(Term.Expression expression, List<Vector> inputs) {
    try {
      return expression.evaluator().evaluate(inputs);
    } catch (Exception e) {
      throw new FailedKey(indexName, e);
    }
  }

  /** Tells the failure of a key's expression from one of storage. */
  private static final class FailedKey extends RuntimeException {
    private static final long serialVersionUID = 1L;

    FailedKey(String index, Exception cause) {
      super("index " + index + ": a key cannot be computed", cause);
    }
  }
}
