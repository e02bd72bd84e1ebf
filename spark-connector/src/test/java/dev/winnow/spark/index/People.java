package dev.winnow.spark.index;

import static dev.winnow.spark.SharedSpark.sql;

import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.sorted.Coverage;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Tables of people, whose other columns have no relation to the clustering by id. */
final class People {
  private People() {}

  static String rows(long from, long to) {
    return """
        SELECT id, IF(id %% 997 = 0, NULL, CAST(pmod(xxhash64(id, 1), 100000) AS INT)) AS score,
          concat('n', pmod(xxhash64(id, 2), 1000000)) AS name,
          CAST(pmod(xxhash64(id, 3), 5000) AS STRING) AS age,
          IF(id %% 101 = 0, NULL, named_struct('zip', CAST(pmod(xxhash64(id, 4), 9000) AS INT),
            'city', concat('c', id %% 37))) AS address,
          CAST(id %% 20 AS INT) AS team, array(id, 1) AS tags, map('k', id) AS notes
        FROM range(%d, %d)"""
        .formatted(from, to);
  }

  static String create(long rows, String... indexes) {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES ('clustering_key' = 'id', 'distribution_key' = 'id', 'bucket_count' = '2', 'index_granularity' = '64', 'auto_compact' = 'false') AS %s",
        table, rows(0, rows));
    for (String index : indexes) {
      sql("CREATE INDEX " + index.replaceFirst(" ", " ON " + table + " USING sorted "));
    }
    return table;
  }

  static StoredTable stored(String table) {
    return StoredTable.open(new Storage(Configuration::new), "file:" + SharedSpark.location(table));
  }

  static TableVersion version(String table) {
    return stored(table).current();
  }

  static Coverage coverage(String table, String index) {
    TableVersion version = version(table);
    return Coverage.of(version, SortedIndex.find(version, index));
  }

  /** The files of a table's runs whose names end in a suffix. */
  static List<Path> runFiles(String table, String suffix) {
    return Tables.files(table, "_winnow/sorted", suffix);
  }
}
