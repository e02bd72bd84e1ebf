package dev.winnow.spark.catalyst.join;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.PartitioningCollection;
import org.apache.spark.sql.catalyst.plans.physical.ShuffleSpec;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Finds the scans whose buckets spare an exchange, and has those alone read by bucket. It foresees
 * what Spark will do; as scans only report what is true, a wrong guess costs time and never rows.
 */
final class BucketPlanner {
  /** With more than this for each task, idle cores cost more than a shuffle. */
  private static final long MAX_BYTES_A_LONE_TASK = 256 << 20;

  private final int cores =
      ((org.apache.spark.sql.classic.SparkSession) SparkSession.active())
          .leafNodeDefaultParallelism();

  SparkPlan plan(SparkPlan plan) {
    return sketch(plan).plan().get();
  }

  private Sketch sketch(SparkPlan node) {
    if (node instanceof WinnowScanExec scan) {
      return scan(scan);
    }
    List<Sketch> children = new ArrayList<>();
    asJava(node.children()).forEach(child -> children.add(sketch(child)));
    if (children.isEmpty() || node instanceof Exchange) {
      Supplier<SparkPlan> plan = () -> build(node, children);
      return node.outputPartitioning() instanceof HashPartitioning hash
          ? new Sketch(
              plan,
              new BucketPartitioning(hash.expressions(), Sketch.ANY_COUNT),
              PartitionGroup.ofFixed(hash.numPartitions()))
          : Sketch.unpartitioned(plan);
    }
    SparkPlan local = node instanceof BroadcastHashJoinExec join ? local(join, children) : node;
    List<ClusteredDistribution> needs = clusterings(local);
    if (needs.size() == children.size() && needs.size() <= 2) {
      return clustered(local, children, needs);
    }
    return passedOn(node, children);
  }

  private Sketch scan(WinnowScanExec scan) {
    Buckets buckets = Buckets.of(scan);
    if (buckets == null) {
      return Sketch.unpartitioned(() -> scan);
    }
    PartitionGroup group =
        PartitionGroup.ofScan(buckets.count(), scan.source().scan().plan().estimates().rows());
    return new Sketch(
        () ->
            group.isBucketed()
                ? scan.with(scan.source().inBuckets(buckets.coalesced(group.count(cores))))
                : scan,
        buckets.coalesced(Sketch.ANY_COUNT).partitioning(scan),
        group);
  }

  /** Of an operator that leaves the rows of one child where they are. */
  private static Sketch passedOn(SparkPlan node, List<Sketch> children) {
    Supplier<SparkPlan> plan = () -> build(node, children);
    int[] streamed =
        IntStream.range(0, children.size())
            .filter(side -> !Plans.isBroadcast(node, side))
            .toArray();
    PartitionGroup group = streamed.length == 1 ? children.get(streamed[0]).group() : null;
    return group != null
            && node.requiredChildDistribution().apply(streamed[0])
                == UnspecifiedDistribution$.MODULE$
        ? new Sketch(plan, partitioning(node, children), group)
        : Sketch.unpartitioned(plan);
  }

  /** Of an operator that needs equal keys together: an aggregate, a window or a join. */
  private Sketch clustered(
      SparkPlan node, List<Sketch> children, List<ClusteredDistribution> needs) {
    int leader = -1;
    PartitionGroup group = null;
    for (int side = 0; side < children.size(); side++) {
      PartitionGroup serving = children.get(side).serving(needs.get(side));
      if (serving != null
          && keepsCoresBusy(node, serving)
          && (group == null || !group.hasScans() || serving.rows() > group.rows())) {
        leader = side;
        group = serving;
      }
    }
    PartitionGroup target = group == null ? PartitionGroup.ofShuffle() : group;
    target.use();
    List<Sketch> placed = new ArrayList<>(children);
    for (int side = 0; side < children.size(); side++) {
      Seq<Expression> key = needs.get(side).clustering();
      if (leader < 0) {
        placed.set(side, children.get(side).shuffled(key, target));
      } else if (side != leader && lieTogether(children, needs)) {
        target.merge(requireNonNull(children.get(side).group()));
      } else if (side != leader) {
        HashPartitioning alike =
            (HashPartitioning) spec(children, needs, leader).createPartitioning(key);
        placed.set(side, children.get(side).shuffled(alike.expressions(), target));
      }
    }
    Supplier<SparkPlan> plan =
        () -> target.isBucketed() ? BucketWork.choose(build(node, placed)) : build(node, placed);
    return new Sketch(plan, partitioning(node, placed), target);
  }

  private boolean lieTogether(List<Sketch> sides, List<ClusteredDistribution> needs) {
    PartitionGroup left = sides.get(Plans.LEFT).serving(needs.get(Plans.LEFT));
    PartitionGroup right = sides.get(Plans.RIGHT).serving(needs.get(Plans.RIGHT));
    return left != null
        && right != null
        && left.fits(right, cores)
        && spec(sides, needs, Plans.LEFT).isCompatibleWith(spec(sides, needs, Plans.RIGHT));
  }

  /** The same join within each bucket, where that beats a broadcast; otherwise the join itself. */
  private SparkPlan local(BroadcastHashJoinExec join, List<Sketch> sides) {
    PartitionGroup build = sides.get(Plans.buildSide(join)).group();
    PartitionGroup streamed = sides.get(1 - Plans.buildSide(join)).group();
    SparkPlan local =
        build == null || streamed == null
            ? null
            : HashJoins.inPlaceOfBroadcast(join, build, streamed);
    return local != null
            && lieTogether(sides, clusterings(local))
            && keepsCoresBusy(join, requireNonNull(build))
            && keepsCoresBusy(join, requireNonNull(streamed))
        ? local
        : join;
  }

  private boolean keepsCoresBusy(SparkPlan node, PartitionGroup group) {
    int tasks = group.maxCount();
    if (!group.hasScans() || 2L * tasks > Math.min(cores, SQLConf.get().numShufflePartitions())) {
      return true;
    }
    double bytes = 0;
    for (SparkPlan leaf : asJava(node.collectLeaves())) {
      if (leaf instanceof WinnowScanExec scan) {
        bytes += scan.source().scan().plan().estimates().bytes();
      } else if (leaf.logicalLink().isDefined()) {
        bytes += leaf.logicalLink().get().stats().sizeInBytes().doubleValue();
      }
    }
    return bytes / tasks <= MAX_BYTES_A_LONE_TASK;
  }

  private static ShuffleSpec spec(List<Sketch> sides, List<ClusteredDistribution> needs, int side) {
    return serving(sides.get(side).partitioning(), needs.get(side))
        .createShuffleSpec(needs.get(side));
  }

  /** Those of the partitionings that hold at once which meet a need. */
  private static Partitioning serving(Partitioning all, ClusteredDistribution need) {
    if (!(all instanceof PartitioningCollection several)) {
      return all;
    }
    return new PartitioningCollection(
        Seqs.of(
            asJava(several.partitionings()).stream()
                .filter(one -> one.satisfies(need))
                .map(one -> serving(one, need))
                .toList()));
  }

  private static List<ClusteredDistribution> clusterings(SparkPlan node) {
    return asJava(node.requiredChildDistribution()).stream()
        .filter(
            need -> need instanceof ClusteredDistribution && need.requiredNumPartitions().isEmpty())
        .map(ClusteredDistribution.class::cast)
        .toList();
  }

  private static Partitioning partitioning(SparkPlan node, List<Sketch> children) {
    Partitioning result =
        Plans.mapChildren(
                node,
                (side, child) -> new StandIn(child.output(), children.get(side).partitioning()))
            .outputPartitioning();
    return result instanceof HashPartitioning || result instanceof PartitioningCollection
        ? result
        : new UnknownPartitioning(Sketch.ANY_COUNT);
  }

  private static SparkPlan build(SparkPlan node, List<Sketch> children) {
    return Plans.mapChildren(node, (side, child) -> children.get(side).plan().get());
  }
}
