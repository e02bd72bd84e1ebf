package dev.winnow.spark.history;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.SessionStorage;
import dev.winnow.spark.ddl.SqlText;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;

/** The catalog option {@code history}, as the active session has it. */
final class HistoryOption {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryOption.class);
  private static final String PREFIX = "spark.sql.catalog.";
  private static final String SUFFIX = ".history";

  private static final LoadingCache<String, Optional<String>> QUALIFIED =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(64).build(HistoryOption::qualify);

  private HistoryOption() {}

  /** The folder of each Winnow catalog that has one, by the catalog's name. */
  static SortedMap<String, String> folders() {
    Map<String, String> settings =
        CollectionConverters.asJava(SparkSession.active().sessionState().conf().getAllConfs());
    SortedMap<String, String> folders = new TreeMap<>();
    settings.forEach(
        (key, value) -> {
          if (key.endsWith(SUFFIX) && key.startsWith(PREFIX) && !value.isBlank()) {
            String catalog = key.substring(0, key.length() - SUFFIX.length());
            if (settings.getOrDefault(catalog, "").startsWith("dev.winnow.")) {
              QUALIFIED
                  .get(value.strip())
                  .ifPresent(folder -> folders.put(catalog.substring(PREFIX.length()), folder));
            }
          }
        });
    return folders;
  }

  /** That of the table's catalog. A table that was loaded by its path takes the first. */
  static @Nullable String folderOf(String tableName, TableVersion table) {
    for (Map.Entry<String, String> catalog : folders().entrySet()) {
      if (tableName.equals(table.location())
          || tableName.startsWith(SqlText.name(catalog.getKey()) + ".")) {
        return catalog.getValue();
      }
    }
    return null;
  }

  private static Optional<String> qualify(String path) {
    try {
      return Optional.of(SessionStorage.qualify(path));
    } catch (RuntimeException e) {
      LOG.warn(
          "The option history is not a folder, so query shapes are not kept: {}", e.toString());
      return Optional.empty();
    }
  }
}
