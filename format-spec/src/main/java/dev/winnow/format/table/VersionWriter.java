package dev.winnow.format.table;

import static dev.winnow.format.table.MetadataFile.GZIP;

import dev.winnow.format.store.FileStore;
import dev.winnow.format.store.NotCreatedException;
import dev.winnow.format.table.VersionLog.Version;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes a table's numbered metadata files: adds the next atomically, and deletes old ones. */
final class VersionWriter {
  private static final Logger LOG = LoggerFactory.getLogger(VersionWriter.class);

  /** As many as Iceberg's metadata log names by default. */
  private static final int KEPT_VERSIONS = 100;

  /** A writer that stalls for longer than this may not learn whether it has committed. */
  private static final Duration MIN_AGE = Duration.ofMinutes(2);

  private static final int TIDY_EVERY = 16;
  private static final int ATTEMPTS = 3;

  private final FileStore files;
  private final VersionLog log;

  VersionWriter(FileStore files, VersionLog log) {
    this.files = files;
    this.log = log;
  }

  /**
   * Stores the version after the base, or the first. After any other exception than the last of
   * these, it was certainly not stored.
   *
   * @throws CommitFailedException if another writer came first
   * @throws CommitStateUnknownException if it may have been stored
   */
  void append(@Nullable Version base, TableMetadata metadata) {
    int number = base == null ? 1 : base.number() + 1;
    String location = log.location(number, GZIP);
    files.requireAtomicCreate(location);
    // Encoding is the dearest step. The hint also shows a base that a missing version has cut off.
    if (!Objects.equals(base, log.newestToRead(null))
        || !create(location, MetadataFile.encode(location, metadata))) {
      throw new CommitFailedException("Another writer committed %s first", location);
    }
    if (base != null) {
      confirmBase(base, location);
    }
    try {
      files.overwrite(
          log.hintLocation(), Integer.toString(number).getBytes(StandardCharsets.US_ASCII));
    } catch (RuntimeException e) {
      LOG.warn("Committed {}, but could not update the version hint", location, e);
    }
    if (number % TIDY_EVERY == 0 && TableSettings.isAutoCompact(metadata.properties())) {
      try {
        deleteOld(number);
      } catch (RuntimeException e) {
        LOG.warn("Committed {}, but could not delete old versions", location, e);
      }
    }
  }

  /**
   * Deletes, oldest first, versions that lie far behind one. That ends no snapshot: each version
   * lists them all.
   */
  void deleteOld(int newest) {
    // The versions have no gap, so the oldest is found without listing all manifests too.
    int low = 1;
    for (int high = newest - KEPT_VERSIONS + 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (log.find(middle) != null) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    Instant limit = Instant.now().minus(MIN_AGE);
    for (int number = low; number <= newest - KEPT_VERSIONS; number++) {
      Version old = log.find(number);
      // A version was in use as a base until the next one came.
      Version next = log.find(number + 1);
      Instant replaced = next == null ? null : files.modifiedAt(next.location());
      if (old == null || replaced == null || replaced.isAfter(limit)) {
        return;
      }
      files.deleteTree(old.location());
    }
  }

  /** Deletes the newest version last, so that no reader sees the table go back in time. */
  void deleteAll() {
    files.deleteTree(log.hintLocation());
    log.listed()
        .sorted()
        .mapToObj(log::find)
        .filter(Objects::nonNull)
        .forEach(version -> files.deleteTree(version.location()));
  }

  /**
   * A failed request may still be on its way to the store, and only taking the name settles that.
   */
  private boolean create(String location, byte[] content) {
    RuntimeException doubt = null;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        boolean isCreated = files.createAtomically(location, content);
        if (isCreated || doubt == null) {
          return isCreated;
        }
      } catch (RuntimeException e) {
        if (doubt == null && e instanceof NotCreatedException) {
          throw e;
        }
        doubt = doubt == null ? e : doubt;
      }
      try {
        byte[] stored = files.read(location);
        if (stored != null) {
          return Arrays.equals(stored, content);
        }
      } catch (RuntimeException e) {
        doubt.addSuppressed(e);
      }
    }
    throw new CommitStateUnknownException(doubt);
  }

  /** A writer that stalled may have taken a name that a clean-up or a DROP TABLE had freed. */
  private void confirmBase(Version base, String created) {
    try {
      if (isSurelyUnchanged(base)) {
        return;
      }
      if (log.highestListed() > base.number() + 1) {
        throw new IllegalStateException(base.location() + " was deleted during the commit");
      }
      files.deleteTree(created);
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
    throw new CommitFailedException("The table was dropped while %s was written", created);
  }

  /** A commit that stands should not be left in doubt by one broken request. */
  private boolean isSurelyUnchanged(Version version) {
    for (int attempt = 1; ; attempt++) {
      try {
        return log.isUnchanged(version);
      } catch (UncheckedIOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
