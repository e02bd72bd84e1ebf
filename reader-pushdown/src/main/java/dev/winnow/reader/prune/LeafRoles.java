package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.query.Step.Mechanism;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.PartitionField;

/** Names the steps that get the credit when a leaf prunes by the bounds of its column. */
final class LeafRoles {
  private LeafRoles() {}

  /** From coarse to fine, and none if the leaf's bounds are of little use. */
  static List<Step> of(Filter.Leaf leaf, TableVersion table, List<Index> serving) {
    List<Step> steps = new ArrayList<>();
    ValueSet envelope = leaf.envelope();
    boolean isRanged =
        leaf.term() instanceof Term.Column column
            && column.type().isPrimitiveType()
            && !envelope.hasEveryValue();
    boolean isPartitioned =
        table.metadata().specs().stream()
            .flatMap(spec -> spec.fields().stream())
            .anyMatch(field -> prunesPartitions(leaf, isRanged, field));
    if (isPartitioned) {
      steps.add(Mechanism.PARTITION.step());
    }
    if (!isRanged) {
      return steps;
    }
    Layout layout = table.layout();
    if (layout.segmentKey().contains(leaf.term())) {
      steps.add(Mechanism.SEGMENT.step());
    }
    if (layout.clusteringKey().stream().anyMatch(key -> key.column().equals(leaf.term()))) {
      steps.add(Mechanism.CLUSTER.step());
    }
    if (steps.isEmpty()) {
      // A minmax index that a user declared holds the same bounds as every column has.
      steps.add(
          serving.stream()
              .filter(index -> index.name() != null && isMinMax(index))
              .map(index -> new Step(Mechanism.INDEX, index.name()))
              .findFirst()
              .orElse(Mechanism.BOUNDS.step()));
    }
    return steps;
  }

  static boolean isMinMax(Index index) {
    return index.kind() instanceof MinMaxKind;
  }

  private static boolean prunesPartitions(
      Filter.Leaf leaf, boolean isRanged, PartitionField field) {
    List<Term.Column> inputs = leaf.term().inputs();
    if (inputs.size() != 1 || inputs.get(0).fieldId() != field.sourceId()) {
      return false;
    }
    if (field.transform().isIdentity()) {
      return isRanged || !(leaf instanceof Filter.In && leaf.term() instanceof Term.Column);
    }
    return isRanged
        && (field.transform().preservesOrder() || PartitionBuckets.canList(leaf.envelope()));
  }
}
