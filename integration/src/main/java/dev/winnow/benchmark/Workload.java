package dev.winnow.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables, queries and changes of a workload file, at a chosen size.
 *
 * @param source the built-in name or the path from which it was read
 * @param check a query whose answer shows whether the engines made the same changes
 * @param data the name of the workload whose tables it uses, which may be its own
 * @param indexes by name, what follows USING for each index that Winnow builds after loading
 */
record Workload(
    String source,
    String name,
    long rows,
    List<Table> tables,
    List<Query> queries,
    List<Change> changes,
    Query check,
    String data,
    Map<String, String> indexes) {

  /** Reads a built-in workload by its name, or any other by its path. */
  static Workload read(String nameOrPath, @Nullable Long chosenRows) throws IOException {
    URL builtIn = Workload.class.getResource("/workloads/" + nameOrPath + ".json");
    Path path = Path.of(nameOrPath);
    if (builtIn == null && !Files.isRegularFile(path)) {
      throw new IllegalArgumentException(
          "No workload \""
              + nameOrPath
              + "\": give events, orders, sensors, keyed, wide, star, tpch or a JSON file's path");
    }
    JsonNode file;
    try (var in = builtIn != null ? builtIn.openStream() : Files.newInputStream(path)) {
      file = new ObjectMapper().readTree(in);
    }
    Workload base = file.has("data") ? read(file.get("data").asText(), chosenRows) : null;
    long rows =
        base != null
            ? base.rows()
            : chosenRows != null ? chosenRows : file.required("rows").asLong();
    List<Table> tables = new ArrayList<>();
    if (base != null) {
      tables.addAll(base.tables());
    } else if (file.has("tables")) {
      file.get("tables")
          .properties()
          .forEach(t -> tables.add(table(t.getKey(), t.getValue(), rows)));
    } else {
      tables.add(table("t", file, rows));
    }
    List<Query> queries = new ArrayList<>();
    for (String group : List.of("selective", "broad")) {
      for (Map.Entry<String, JsonNode> query : file.path(group).properties()) {
        queries.add(new Query(query.getKey(), query.getValue().asText(), group.equals("broad")));
      }
    }
    String name = path.getFileName().toString().replaceFirst("\\.json$", "");
    List<Change> changes =
        file.path("changes").properties().stream()
            .map(c -> Change.of(c.getKey(), c.getValue(), rows))
            .toList();
    Map<String, String> indexes = new TreeMap<>();
    file.path("indexes").properties().forEach(p -> indexes.put(p.getKey(), p.getValue().asText()));
    return new Workload(
        nameOrPath,
        name,
        rows,
        tables,
        queries,
        changes,
        new Query("check", file.path("check").asText(), true),
        base != null ? base.data() : name,
        indexes);
  }

  /** The queries that are named, singly or as selective or broad. */
  List<Query> queriesNamed(List<String> names) {
    List<String> known = new ArrayList<>(List.of("selective", "broad", "none"));
    queries.forEach(query -> known.add(query.name()));
    if (!known.containsAll(names)) {
      throw new IllegalArgumentException("--queries takes " + known + ", not " + names);
    }
    return queries.stream()
        .filter(q -> names.contains(q.name()) || names.contains(q.broad() ? "broad" : "selective"))
        .toList();
  }

  private static Table table(String name, JsonNode table, long rows) {
    Map<String, String> layout = new TreeMap<>();
    table.path("layout").properties().forEach(p -> layout.put(p.getKey(), p.getValue().asText()));
    return new Table(
        name,
        table.required("columns").asText(),
        table.required("generate").asText(),
        table.path("fixed_rows").asLong(rows),
        table.path("batches").asInt(1),
        layout);
  }
}
