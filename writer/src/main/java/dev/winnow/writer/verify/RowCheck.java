package dev.winnow.writer.verify;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.writer.batch.Columns;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.cut.PartitionValues;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Holds a file's rows to what its name and its manifest entry promise. Notes each breach once. */
final class RowCheck {
  private final FileCheck check;
  private final Columns columns;
  private final Map<Object, Problem> problems = new LinkedHashMap<>();
  private List<SortVector> previous = List.of();

  RowCheck(FileCheck check) {
    this.check = check;
    this.columns = new Columns(check.schema());
  }

  /** Takes the next rows. */
  void add(int[] positions, StructVector rows) {
    check.bounds().forEach((column, bounds) -> checkBounds(column, bounds, positions, rows));
    check.partition().forEach((field, value) -> checkPartition(field, value, positions, rows));
    Layout layout = check.layout();
    DataFileName name = DataFileName.parse(check.file().location());
    if (layout != null && name != null) {
      checkBucket(layout, name.bucket(), positions, rows);
      checkOrder(layout, positions, rows);
    }
  }

  Collection<Problem> problems() {
    return problems.values();
  }

  private void checkBounds(Term.Column column, Bounds bounds, int[] positions, StructVector rows) {
    Vector values = columns.get(rows, column.fieldId());
    for (int row = 0; row < rows.size(); row++) {
      Value value = values.value(row);
      boolean isWithin =
          value == null
              ? bounds.mayHoldNull()
              : bounds.mayHoldValue()
                  && (bounds.low() == null || bounds.low().compareTo(value) <= 0)
                  && (bounds.high() == null || bounds.high().compareTo(value) >= 0);
      if (!isWithin) {
        note(
            column,
            Problem.Check.BOUNDS,
            positions[row],
            "lies outside the manifest's bounds or partition of column \"" + column.name() + "\"");
        return;
      }
    }
  }

  private void checkPartition(
      PartitionField field, @Nullable Value wanted, int[] positions, StructVector rows) {
    Term.Column source = Term.Column.of(check.schema(), field.sourceId());
    Type type = field.transform().getResultType(source.type());
    Vector values = PartitionValues.of(check.spec(), field, columns.get(rows, source.fieldId()));
    for (int row = 0; row < rows.size(); row++) {
      Value value = values.value(row);
      if (!Objects.equals(value, wanted)
          && (value == null || !asStored(type, value).equals(wanted))) {
        note(
            source,
            Problem.Check.BOUNDS,
            positions[row],
            "belongs in another partition by \"" + field.name() + "\"");
        return;
      }
    }
  }

  /** A manifest keeps a string as text, and so loses bytes that are not UTF-8. */
  private static Value asStored(Type type, Value value) {
    return IcebergValues.fromJava(type, IcebergValues.toJava(type, value));
  }

  private void checkBucket(Layout layout, int bucket, int[] positions, StructVector rows) {
    FileKeys keys = new FileKeys(check.schema(), PartitionSpec.unpartitioned(), layout);
    List<SortVector> group = keys.group(rows);
    for (int row = 0; row < rows.size(); row++) {
      if (keys.bucket(group, row) != bucket) {
        note(
            Problem.Check.BUCKET,
            Problem.Check.BUCKET,
            positions[row],
            "belongs in bucket " + keys.bucket(group, row) + ", not " + bucket);
        return;
      }
    }
  }

  private void checkOrder(Layout layout, int[] positions, StructVector rows) {
    List<SortVector> keys =
        layout.clusteringKey().stream()
            .map(key -> new SortVector(columns.get(rows, key.column().fieldId()), key.descending()))
            .toList();
    for (int row = 0; row < rows.size(); row++) {
      List<SortVector> before = row == 0 ? previous : keys;
      int order = 0;
      for (int i = 0; order == 0 && i < before.size(); i++) {
        order =
            before
                .get(i)
                .compare(row == 0 ? before.get(i).values().size() - 1 : row - 1, keys.get(i), row);
      }
      if (order > 0) {
        note(
            Problem.Check.ORDER,
            Problem.Check.ORDER,
            positions[row],
            "is out of the order of the clustering key");
        break;
      }
    }
    previous = keys;
  }

  private void note(Object subject, Problem.Check kind, int position, String breach) {
    problems.putIfAbsent(
        subject, new Problem(kind, check.file().location(), "Row " + position + " " + breach));
  }
}
