package dev.winnow.format.index.sorted;

import dev.winnow.format.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;

/** The table property that names the runs of each sorted index. */
public final class RunLists {
  public static final String PROPERTY = "winnow.sorted-runs";

  private RunLists() {}

  /** The names of an index's runs, oldest first. */
  public static List<String> of(TableVersion table, SortedIndex index) {
    String json = table.metadata().properties().getOrDefault(PROPERTY, "{}");
    List<String> names = new ArrayList<>();
    JsonUtil.parse(json, lists -> lists.path(index.id())).forEach(name -> names.add(name.asText()));
    return names;
  }

  /** The table's metadata with these runs for each index, and with none for any that is gone. */
  public static TableMetadata with(TableVersion table, Function<SortedIndex, List<String>> runs) {
    Map<String, List<String>> lists = new TreeMap<>();
    SortedIndex.of(table).forEach(index -> lists.put(index.id(), runs.apply(index)));
    lists.values().removeIf(List::isEmpty);
    String json = JsonUtil.mapper().valueToTree(lists).toString();
    return json.equals(table.metadata().properties().getOrDefault(PROPERTY, "{}"))
        ? table.metadata()
        : TableMetadata.buildFrom(table.metadata()).setProperties(Map.of(PROPERTY, json)).build();
  }
}
