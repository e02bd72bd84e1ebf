package dev.winnow.benchmark;

import dev.winnow.benchmark.WinnowEngine.Access;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Starts engines by name, each with its tables below one folder. */
record Engines(Path folder, Workload workload, boolean skipIndexes) {

  Map<String, Engine> start(List<String> names) {
    Map<String, Engine> engines = new LinkedHashMap<>();
    names.forEach(name -> engines.put(name, start(name)));
    return engines;
  }

  Engine start(String name) {
    // The peers' tables can serve several workloads, but Winnow's gets each one's indexes.
    String own = workload.data().equals(workload.name()) ? "" : "-" + workload.name();
    Path winnow = folder.resolve((skipIndexes ? "winnow" : "winnow-no-skip-indexes") + own);
    return switch (name) {
      case "winnow" -> new WinnowEngine(winnow, Access.CATALOG, skipIndexes);
      case "winnow-path" -> new WinnowEngine(winnow, Access.PATH, skipIndexes);
      case "winnow-dataframe" -> new WinnowEngine(winnow, Access.DATAFRAME, skipIndexes);
      case "winnow-row" -> new WinnowEngine(Path.of(winnow + "-row"), "row", skipIndexes);
      case "winnow-hybrid" ->
          new WinnowEngine(Path.of(winnow + "-hybrid"), "row,column", skipIndexes);
      case "parquet" -> new ParquetEngine(folder.resolve(name));
      case "iceberg" -> new IcebergEngine(folder.resolve(name));
      case "delta" -> new DeltaEngine(folder.resolve(name));
      default -> throw new IllegalArgumentException("No engine \"" + name + "\"; see --help");
    };
  }
}
