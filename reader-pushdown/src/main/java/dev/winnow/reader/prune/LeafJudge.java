package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.FileGroup;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Judges one leaf for file after file, by partition values and bounds. */
final class LeafJudge {
  private final Filter.Leaf leaf;
  private final ValueSet envelope;
  private final boolean isEnvelopeExact;
  private final Map<@Nullable Value, Verdict> byOnlyValue = new HashMap<>();
  private final Map<PartitionField, Predicate<@Nullable Integer>> buckets = new HashMap<>();

  LeafJudge(Filter.Leaf leaf) {
    this.leaf = leaf;
    this.envelope = leaf.envelope();
    this.isEnvelopeExact = Probe.isSetOn(leaf.term(), leaf);
  }

  Verdict judge(FileEntry file) {
    if (leaf.term().inputs().size() != 1) {
      return Verdict.SOME;
    }
    Term.Column column = leaf.term().inputs().get(0);
    Bounds bounds = file.bounds(column);
    boolean isOnColumn = leaf.term() instanceof Term.Column;
    if (!(isOnColumn && isEnvelopeExact) && holdsOneValue(bounds)) {
      return byOnlyValue.computeIfAbsent(
          bounds.mayHoldValue() ? bounds.low() : null, value -> judgeValue(column, value));
    }
    if (!isOnColumn) {
      return Verdict.SOME;
    }
    return isInWantedPartition(file, column) ? judgeBounds(bounds) : Verdict.NONE;
  }

  /** Judges many files at once, by their bounds alone. */
  Verdict judge(FileGroup files) {
    return leaf.term() instanceof Term.Column column
        ? judgeBounds(files.bounds(column))
        : Verdict.SOME;
  }

  private static boolean holdsOneValue(Bounds bounds) {
    Value low = bounds.low();
    return !bounds.mayHoldValue()
        || (!bounds.mayHoldNull() && low != null && low.equals(bounds.high()));
  }

  private Verdict judgeValue(Term.Column column, @Nullable Value value) {

    try {
      return leaf.testBy(column, VectorBuilder.single(column.type(), value))[0]
          ? Verdict.ALL
          : Verdict.NONE;
    } catch (Exception e) {
      // The scan raises the expression's error, unless another filter spares it these rows.
      return Verdict.SOME;
    }
  }

  private Verdict judgeBounds(Bounds bounds) {
    if (!bounds.overlap(envelope)) {
      return Verdict.NONE;
    }
    return isEnvelopeExact && bounds.lieWithin(envelope) ? Verdict.ALL : Verdict.SOME;
  }

  private boolean isInWantedPartition(FileEntry file, Term.Column column) {
    PartitionSpec spec = file.spec();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (field.sourceId() == column.fieldId() && PartitionBuckets.isBucket(field.transform())) {
        Predicate<@Nullable Integer> wanted =
            buckets.computeIfAbsent(
                field, key -> PartitionBuckets.holding(envelope, column.type(), key.transform()));
        if (!wanted.test(file.data().partition().get(i, Integer.class))) {
          return false;
        }
      }
    }
    return true;
  }
}
