package dev.winnow.spark.catalyst.join;

import static org.assertj.core.api.Assertions.assertThat;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** A plan that has run, with adaptive execution's stages opened up. */
record Ran(SparkPlan plan, boolean isAdaptive) {
  <T> List<T> all(Class<T> kind) {
    Set<SparkPlan> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return nodes(plan).filter(seen::add).filter(kind::isInstance).map(kind::cast).toList();
  }

  private static Stream<SparkPlan> nodes(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return nodes(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return nodes(stage.plan());
    }
    return Stream.concat(Stream.of(node), asJava(node.children()).stream().flatMap(Ran::nodes));
  }

  /** The shuffles by key, which leaves out those that gather a total. */
  List<ShuffleExchangeExec> shuffles() {
    return all(ShuffleExchangeExec.class).stream()
        .filter(shuffle -> shuffle.outputPartitioning() instanceof HashPartitioning)
        .toList();
  }

  List<WinnowScanExec> scans(String table) {
    return all(WinnowScanExec.class).stream()
        .filter(scan -> table.endsWith(scan.source().scan().tableName()))
        .toList();
  }

  /** A metric, added up over the scans of a table. */
  long total(String table, String metric) {
    assertThat(scans(table)).isNotEmpty();
    return scans(table).stream().mapToLong(scan -> scan.metrics().apply(metric).value()).sum();
  }
}
