package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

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

  public void assignAll(LogicalPlan plan) {
    asJava(plan.collectLeaves()).forEach(scan -> scan.setTagValue(TAG, this));
  }
}
