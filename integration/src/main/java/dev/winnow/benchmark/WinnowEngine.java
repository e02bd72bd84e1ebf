package dev.winnow.benchmark;

import static java.util.stream.Collectors.joining;

import dev.winnow.format.io.SharedCache;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Winnow on its defaults, with the workload's layout. All ways of access share one stored table.
 */
final class WinnowEngine implements Engine {
  /** How a query names the table. */
  enum Access {
    CATALOG,
    PATH,
    /** {@code spark.read.format("winnow")}, in a session that has no settings. */
    DATAFRAME
  }

  private final Path folder;
  private final Access access;
  private final @Nullable String orientation;
  private final boolean skipIndexes;
  private final SparkSession configured;
  private final SparkSession spark;

  WinnowEngine(Path folder, Access access, boolean skipIndexes) {
    this(folder, access, null, skipIndexes);
  }

  WinnowEngine(Path folder, String orientation, boolean skipIndexes) {
    this(folder, Access.CATALOG, orientation, skipIndexes);
  }

  private WinnowEngine(
      Path folder, Access access, @Nullable String orientation, boolean skipIndexes) {
    this.orientation = orientation;
    this.folder = folder;
    this.access = access;
    this.skipIndexes = skipIndexes;
    configured =
        Sessions.create(
            folder,
            Map.of(
                "spark.sql.catalog.winnow",
                "dev.winnow.spark.WinnowCatalog",
                "spark.sql.catalog.winnow.warehouse",
                folder.toString()),
            "dev.winnow.spark.WinnowExtensions");
    spark = access == Access.DATAFRAME ? Sessions.create(folder, Map.of()) : configured;
  }

  @Override
  public SparkSession spark() {
    return spark;
  }

  @Override
  public Path location(Table table) {
    return folder.resolve("db").resolve(table.name());
  }

  @Override
  public String definition(Table table) {
    List<String> elements = new ArrayList<>(List.of(table.columns()));
    if (skipIndexes) {
      for (String column : table.columnsOf(Table.BLOOM_COLUMNS)) {
        elements.add("INDEX %s_bloom %s TYPE bloom_filter".formatted(column, column));
      }
      for (String column : table.columnsOf(Table.TEXT_COLUMNS)) {
        elements.add("INDEX %s_ngram %s TYPE ngram".formatted(column, column));
      }
    }
    Map<String, String> layout = new TreeMap<>(table.layout());
    if (orientation != null) {
      layout.put("orientation", orientation);
      if (orientation.equals("row")) {
        layout.keySet().removeAll(Set.of("segment_key", "clustering_key", "bitmap_columns"));
      }
    }
    String properties =
        layout.entrySet().stream()
            .filter(p -> !List.of(Table.BLOOM_COLUMNS, Table.TEXT_COLUMNS).contains(p.getKey()))
            .map(p -> "'%s' = '%s'".formatted(p.getKey(), p.getValue()))
            .collect(joining(", "));
    return "CREATE TABLE winnow.db.%s (%s) USING winnow %s"
        .formatted(
            table.name(),
            String.join(", ", elements),
            properties.isEmpty() ? "" : "TBLPROPERTIES (" + properties + ")");
  }

  @Override
  public void create(Table table) {
    configured.sql("CREATE NAMESPACE IF NOT EXISTS winnow.db");
    configured.sql(definition(table));
  }

  /** Builds an index unless the table has it, and tells what it costs. */
  String index(Table table, String name, String definition) {
    SparkSession.setActiveSession(configured);
    String target = "winnow.db." + table.name();
    String size = "SELECT size_in_bytes FROM %s.indexes WHERE name = '%s'".formatted(target, name);
    String time = "earlier";
    if (configured.sql(size).isEmpty()) {
      long start = System.nanoTime();
      configured.sql("CREATE INDEX %s ON %s USING %s".formatted(name, target, definition));
      time = "in %.1f s".formatted((System.nanoTime() - start) / 1e9);
    }
    return "Index %s: %.0f MB, built %s"
        .formatted(name, configured.sql(size).first().getLong(0) / 1e6, time);
  }

  @Override
  public void append(Table table, Dataset<Row> batch) {
    if (access == Access.DATAFRAME) {
      batch.write().format("winnow").mode("append").save(location(table).toString());
    } else {
      batch.write().insertInto(reference(table));
    }
  }

  @Override
  public void forget(Table table) {
    SharedCache.clear();
    // A session whose Hadoop settings have changed opens its tables anew.
    spark.conf().set("benchmark.cold", UUID.randomUUID().toString());
  }

  @Override
  public String reference(Table table) {
    return switch (access) {
      case CATALOG -> "winnow.db." + table.name();
      case PATH -> "winnow.`" + location(table) + "`";
      case DATAFRAME -> {
        spark
            .read()
            .format("winnow")
            .load(location(table).toString())
            .createOrReplaceTempView(table.name());
        yield table.name();
      }
    };
  }
}
