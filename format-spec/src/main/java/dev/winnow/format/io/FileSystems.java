package dev.winnow.format.io;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hadoop's clients, one for each store, user and set of settings. Hadoop's own cache ignores the
 * settings, so the first credentials that a process met would serve every session for good.
 */
final class FileSystems {
  private static final Logger LOG = LoggerFactory.getLogger(FileSystems.class);
  private static final String CLIENT_SETTING =
      "^(fs|dfs|ipc|hadoop\\.(security|rpc)|google\\.cloud)\\.";

  /** It has no text form, because the settings hold credentials. */
  private record Key(
      @Nullable String scheme,
      @Nullable String authority,
      UserGroupInformation user,
      Map<String, String> settings) {
    @Override
    public String toString() {
      return scheme + "://" + authority;
    }
  }

  private static final Cache<Configuration, Map<String, String>> SETTINGS =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  /** Credentials that were rotated leave a client behind, which is closed after a while. */
  private static final Cache<Key, FileSystem> CLIENTS =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterAccess(Duration.ofHours(6))
          .<Key, FileSystem>evictionListener(
              (key, client, cause) -> IOUtils.cleanupWithLogger(LOG, client))
          .build();

  private FileSystems() {}

  static FileSystem of(URI location, Configuration configuration) throws IOException {
    Key key =
        new Key(
            location.getScheme(),
            location.getAuthority(),
            UserGroupInformation.getCurrentUser(),
            SETTINGS.get(configuration, FileSystems::clientSettings));
    try {
      return CLIENTS.get(key, absent -> connect(location, configuration));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** With variables expanded, since a credential may be given as one. */
  private static Map<String, String> clientSettings(Configuration configuration) {
    return configuration.getValByRegex(CLIENT_SETTING);
  }

  private static FileSystem connect(URI location, Configuration configuration) {
    Configuration own = configuration;
    if (String.valueOf(location.getScheme()).startsWith("s3")) {
      // S3A's other streams guess what to read ahead, where Winnow knows.
      own = new Configuration(configuration);
      own.set("fs.s3a.input.stream.type", "classic");
      own.setBoolean("fs.s3a.prefetch.enabled", false);
    }
    try {
      return FileSystem.newInstance(location, own);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
