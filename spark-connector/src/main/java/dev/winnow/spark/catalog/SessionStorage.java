package dev.winnow.spark.catalog;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.StoredTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.util.SerializableSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * Opens tables with the Hadoop settings of the active session. Storages and tables are kept for as
 * long as those settings stay the same, so that a query copies and parses nothing.
 */
public final class SessionStorage {
  private record Settings(SparkContext context, int contextHash, Map<String, String> overrides) {}

  private record Key(Storage storage, String location) {}

  private static final LoadingCache<Settings, Storage> STORAGES =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(32)
          .build(settings -> new Storage(new SharedConfiguration(settings)));

  private static final LoadingCache<Key, StoredTable> TABLES =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(1000)
          .softValues()
          .build(key -> StoredTable.open(key.storage(), key.location()));

  private SessionStorage() {}

  /** The table at a qualified location, which need not exist. */
  public static StoredTable table(String location) {
    return table(location, Map.of());
  }

  /** Likewise, with the Hadoop settings among a read's or write's options. */
  public static StoredTable table(String location, Map<String, String> options) {
    return TABLES.get(new Key(storage(location, options), location));
  }

  static FileStore files(String location) {
    return FileStore.of(storage(location, Map.of()), location);
  }

  /** A path as Spark reads it, made absolute and given its file system's scheme. */
  public static String qualify(String path) {
    Path given = new Path(path);
    String scheme = given.toUri().getScheme();
    if (scheme != null && !scheme.equals("file")) {
      return new Path(given, ".").toString();
    }
    try {
      FileSystem files =
          given.getFileSystem(SparkSession.active().sparkContext().hadoopConfiguration());
      return files.makeQualified(given).toString();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot resolve " + path, e);
    }
  }

  private static Storage storage(String location, Map<String, String> options) {
    Map<String, String> overrides =
        new HashMap<>(CollectionConverters.asJava(SQLConf.get().getAllConfs()));
    overrides.keySet().removeIf(name -> name.startsWith("spark."));
    options.forEach(
        (name, value) -> {
          if (name.startsWith("fs.") || name.startsWith("dfs.")) {
            overrides.put(name, value);
          }
        });
    SparkContext context = SparkSession.active().sparkContext();
    int contextHash = 0;
    // Jobs set credentials on the context's configuration too. Looking is slow only beside a disk.
    if (Storage.localPath(location) == null) {
      for (Map.Entry<String, String> setting : context.hadoopConfiguration()) {
        contextHash += setting.hashCode();
      }
    }
    return STORAGES.get(new Settings(context, contextHash, overrides));
  }

  /** On the driver the configuration itself; in a task only the handle of its broadcast. */
  private static final class SharedConfiguration implements SerializableSupplier<Configuration> {
    private static final long serialVersionUID = 1L;

    private final transient SparkContext context;
    private final transient Configuration configuration;
    private transient @Nullable Fetched broadcast;

    SharedConfiguration(Settings settings) {
      context = settings.context();
      configuration = new Configuration(context.hadoopConfiguration());
      settings.overrides().forEach(configuration::set);
    }

    @Override
    public Configuration get() {
      return configuration;
    }

    private synchronized Object writeReplace() {
      if (broadcast == null) {
        broadcast =
            new Fetched(
                context.broadcast(
                    new SerializableConfiguration(configuration),
                    ClassTag.apply(SerializableConfiguration.class)));
      }
      return broadcast;
    }
  }

  private record Fetched(Broadcast<SerializableConfiguration> broadcast)
      implements SerializableSupplier<Configuration> {
    @Override
    public Configuration get() {
      return broadcast.value().value();
    }
  }
}
