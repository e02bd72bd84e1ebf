package dev.winnow.spark.catalyst.plan;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/** Where the operators above a logical scan need its rows. */
public enum ScanPlace {
  ANYWHERE,
  TASKS,
  BROADCAST;

  private static final TreeNodeTag<ScanPlace> TAG = new TreeNodeTag<>("winnow.place");

  static ScanPlace of(LogicalPlan scan) {
    return scan.getTagValue(TAG).getOrElse(() -> ANYWHERE);
  }

  public void assign(LogicalPlan scan) {
    scan.setTagValue(TAG, this);
  }
}
