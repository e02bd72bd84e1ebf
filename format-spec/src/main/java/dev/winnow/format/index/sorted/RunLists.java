package dev.winnow.format.index.sorted;

import dev.winnow.format.table.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;

/** The table properties that name the runs of each sorted index, and the retired ones. */
public final class RunLists {
  public static final String PROPERTY = "winnow.sorted-runs";
  private static final String RETIRED = "winnow.retired-runs";

  private RunLists() {}

  /** The names of an index's runs, oldest first. */
  public static List<String> of(TableVersion table, SortedIndex index) {
    List<String> names = new ArrayList<>();
    JsonUtil.parse(json(table), lists -> lists.path(index.id()))
        .forEach(name -> names.add(name.asText()));
    return names;
  }

  /** The runs that were listed once and are no more. Any other may be about to be committed. */
  public static Set<String> retired(TableVersion table) {
    return Arrays.stream(table.metadata().property(RETIRED, "").split(","))
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The table's metadata with these runs for each index, and with none for any that is gone. */
  public static TableMetadata with(TableVersion table, Function<SortedIndex, List<String>> runs) {
    Map<String, List<String>> lists = new TreeMap<>();
    SortedIndex.of(table).forEach(index -> lists.put(index.id(), runs.apply(index)));
    lists.values().removeIf(List::isEmpty);
    String json = JsonUtil.mapper().valueToTree(lists).toString();
    if (json.equals(json(table))) {
      return table.metadata();
    }
    Set<String> retired = retired(table);
    JsonUtil.parse(json(table), earlier -> earlier)
        .forEach(names -> names.forEach(name -> retired.add(name.asText())));
    lists.values().forEach(names -> names.forEach(retired::remove));
    return TableMetadata.buildFrom(table.metadata())
        .setProperties(Map.of(PROPERTY, json, RETIRED, String.join(",", retired)))
        .build();
  }

  /** The table's metadata once some retired runs have been deleted. */
  public static TableMetadata forgetting(TableVersion table, Set<String> deleted) {
    Set<String> retired = retired(table);
    return retired.removeAll(deleted)
        ? TableMetadata.buildFrom(table.metadata())
            .setProperties(Map.of(RETIRED, String.join(",", retired)))
            .build()
        : table.metadata();
  }

  private static String json(TableVersion table) {
    return table.metadata().property(PROPERTY, "{}");
  }
}
