package dev.winnow.spark.ddl;

import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Layouts;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.TableChange;

/**
 * ALTER TABLE's changes to the keys that arrange files. They apply to new files, and to compact.
 */
final class LayoutChanges {
  private LayoutChanges() {}

  /** Appends a layout to the stored properties, which have all other changes, if one is needed. */
  static void apply(TableVersion table, List<TableChange> changes, Map<String, String> stored) {
    Declared given = new Declared(table.schema(), stored);
    Map<Property, String> values = PropertyText.known(table);
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty set) {
        given.addAll(Map.of(set.property(), set.value()));
      } else if (change instanceof TableChange.RemoveProperty unset) {
        values.remove(Property.named(unset.property()));
      } else if (change instanceof TableChange.ClusterBy cluster) {
        given.add(
            Property.CLUSTERING_KEY,
            Arrays.stream(cluster.clusteringColumns())
                .map(Partitioning::quoted)
                .collect(Collectors.joining(",")));
      }
    }
    values.putAll(given.values());
    String distribution =
        values.getOrDefault(
            Property.DISTRIBUTION_KEY, values.getOrDefault(Property.PRIMARY_KEY, ""));
    if (distribution.isEmpty() && !given.values().containsKey(Property.BUCKET_COUNT)) {
      values.remove(Property.BUCKET_COUNT);
    }
    Declared all = new Declared(table.schema(), stored);
    values.forEach(
        (property, value) -> {
          if (property.isLayout() || property == Property.PRIMARY_KEY) {
            all.add(property, value);
          }
        });
    Layout layout = all.layout();
    Orientations.check(table.schema(), layout, stored);
    boolean hasNewKeys = !layout.arrangesLike(table.layout());
    if (hasNewKeys) {
      // The clause that declared the old keys may be unable to say the new ones.
      stored.remove(Partitioning.SPELLING);
    }
    // Only a rewrite changes a file's encoding, and a new id is what marks the old files for it.
    if (hasNewKeys
        || !TableSettings.of(table.schema(), stored)
            .dictionaries()
            .equals(
                TableSettings.of(table.schema(), table.metadata().properties()).dictionaries())) {
      stored.put(Layouts.PROPERTY, Layouts.append(stored, layout));
    }
  }
}
