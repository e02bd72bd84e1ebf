package dev.winnow.writer.commit;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.sorted.IndexPlanner;
import dev.winnow.writer.cut.PartitionValues;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.StructLikeSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that an overwrite or a delete names.
 *
 * @param engine gives {@link Split#matchingRows} of each split of a plan, wherever it runs them
 */
public record Removals(Function<ScanPlan, List<Map<String, RoaringBitmap>>> engine) {
  public Removal matching(TableVersion table, Filter filter) {
    if (filter.equals(Filter.TRUE)) {
      return Removal.ofEverything(table);
    }
    Removal removal = new Removal(table);
    ScanPlan plan = IndexPlanner.fromDataFiles(table, new Query(List.of(), filter));
    Map<String, RoaringBitmap> matches = new HashMap<>();
    for (Map<String, RoaringBitmap> split : engine.apply(plan)) {
      split.forEach((file, rows) -> matches.merge(file, rows, (a, b) -> RoaringBitmap.or(a, b)));
    }
    for (FileEntry file : plan.files()) {
      removal.add(file, matches.getOrDefault(file.data().location(), new RoaringBitmap()));
    }
    return removal;
  }

  /** All rows of the partitions that some new files of one spec are in, in every bucket. */
  public Removal inPartitionsOf(TableVersion table, PartitionSpec spec, List<DataFile> added) {
    if (spec.isUnpartitioned()) {
      return matching(table, Filter.TRUE);
    }
    List<StructLike> partitions = added.stream().map(DataFile::partition).toList();
    partitions.forEach(Removals::requireUnambiguous);
    List<FileEntry> files = LiveFiles.of(table);
    if (files.stream().anyMatch(file -> file.data().specId() != spec.specId())) {
      return matching(table, new InPartitions(spec, partitions).asFilter());
    }
    Set<StructLike> wanted = setOf(spec, partitions);
    Removal removal = new Removal(table);
    files.stream().filter(file -> wanted.contains(file.data().partition())).forEach(removal::add);
    return removal;
  }

  private static void requireUnambiguous(StructLike partition) {
    for (int i = 0; i < partition.size(); i++) {
      Object value = partition.get(i, Object.class);
      if (FileEntry.isAmbiguous(value)) {
        throw new IllegalArgumentException(
            "The partition value '%s' holds invalid UTF-8 or U+FFFD, so other values may share its partition; name the rows to overwrite with replaceWhere"
                .formatted(value));
      }
    }
  }

  private static Set<StructLike> setOf(PartitionSpec spec, List<StructLike> partitions) {
    Set<StructLike> set = StructLikeSet.create(spec.partitionType());
    set.addAll(partitions);
    return set;
  }

  /** Tests single rows, since a file of another partitioning may hold several partitions. */
  private record InPartitions(PartitionSpec spec, List<StructLike> partitions)
      implements Term.Evaluator {
    Filter asFilter() {
      List<Term.Column> sources =
          spec.fields().stream().map(f -> Term.Column.of(spec.schema(), f.sourceId())).toList();
      Term term =
          new Term.Expression(
              UUID.randomUUID().toString(), "partition", sources, Types.BooleanType.get(), this);
      return Filter.in(term, ValueSet.of(Value.of(true)));
    }

    @Override
    public Vector evaluate(List<Vector> inputs) {
      List<Vector> values =
          IntStream.range(0, inputs.size())
              .mapToObj(i -> PartitionValues.of(spec, spec.fields().get(i), inputs.get(i)))
              .toList();
      Set<StructLike> wanted = setOf(spec, partitions);
      long[] passes = new long[inputs.get(0).size()];
      Arrays.setAll(
          passes, row -> wanted.contains(PartitionValues.tuple(spec, values, row)) ? 1 : 0);
      return new LongVector(passes.length, null, passes);
    }
  }
}
