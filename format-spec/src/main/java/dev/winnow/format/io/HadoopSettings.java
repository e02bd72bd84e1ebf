package dev.winnow.format.io;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.util.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/** Makes Hadoop's configuration once, and only for a table that is not on a local disk. */
final class HadoopSettings implements SerializableSupplier<Configuration> {
  private static final long serialVersionUID = 1L;

  private final Map<String, String> settings;
  private transient @Nullable Configuration configuration;

  HadoopSettings(Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
  }

  @Override
  public synchronized Configuration get() {
    if (configuration == null) {
      configuration = new Configuration();
      settings.forEach(configuration::set);
    }
    return configuration;
  }
}
