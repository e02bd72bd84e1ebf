package dev.winnow.writer.scan;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.writer.commit.Removals;
import java.util.ArrayList;
import java.util.List;

/** Runs scans in this thread. */
public final class Scans {
  public static final Removals REMOVALS =
      new Removals(plan -> List.of(plan.wholeSplit().matchingRows()));

  private Scans() {}

  /** Some columns of all live rows. */
  public static List<List<Value>> read(TableVersion table, List<Term.Column> columns) {
    ScanPlan plan = ScanPlan.of(table, new Query(columns, Filter.TRUE));
    return read(List.of(plan.wholeSplit()), new ScanCounters());
  }

  static List<List<Value>> read(List<Split> splits, ScanCounters counters) {
    List<List<Value>> rows = new ArrayList<>();
    for (Split split : splits) {
      try (BatchReader reader = split.open(counters)) {
        for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
          rows.addAll(rowsOf(batch));
        }
      }
    }
    return rows;
  }

  static List<List<Value>> rowsOf(Batch batch) {
    List<List<Value>> rows = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      List<Value> values = new ArrayList<>();
      for (Vector vector : batch.vectors()) {
        values.add(vector.value(row));
      }
      rows.add(values);
    }
    return rows;
  }
}
