package dev.winnow.format.table;

import static dev.winnow.format.table.MetadataFile.GZIP;
import static dev.winnow.format.table.MetadataFile.PLAIN;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.store.NotCreatedException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The numbered metadata files of one table: finds the newest, and adds the next atomically. */
final class VersionLog {
  private static final Logger LOG = LoggerFactory.getLogger(VersionLog.class);
  private static final Pattern NAME = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json");

  /** As many as Iceberg's metadata log names by default. */
  private static final int KEPT_VERSIONS = 100;

  /** A writer that stalls for longer than this may not learn whether it has committed. */
  private static final Duration MIN_AGE = Duration.ofMinutes(2);

  private static final int TIDY_EVERY = 16;
  private static final int ATTEMPTS = 3;

  /** The identity of a version that was committed, and whose file is gone. */
  private static final Object LOST = new Object();

  /** One metadata file, and what tells it from a later file of the same name. */
  record Version(int number, String location, Object identity) {}

  private final FileStore files;
  private final String folder;
  private final boolean isRemote;

  VersionLog(FileStore files, String tableLocation) {
    this.files = files;
    this.folder = tableLocation + "/metadata";
    this.isRemote = Storage.isRemote(tableLocation);
  }

  /**
   * The newest version, which is the known one itself if nothing changed; null if there is none.
   */
  @Nullable Version newest(@Nullable Version known) {
    // In this order: old versions are deleted oldest first, so if the known one is still there
    // afterwards, its successor was not missing for that reason.
    if (known != null) {
      Version newest = lastFrom(known);
      if (isUnchanged(known)) {
        return newest;
      }
    }
    int hint = hint();
    Version hinted = find(hint);
    if (hinted != null) {
      Version newest = lastFrom(hinted);
      if (isUnchanged(hinted)) {
        return newest;
      }
    }
    int highest = highestListed();
    // A hint is written after its version, and DROP TABLE deletes it first.
    if (hint > highest && (hint == highest + 1 || highest == 0) && hint == hint()) {
      return new Version(hint, location(hint, GZIP), LOST);
    }
    return find(highest);
  }

  /** As {@link #newest}, for a reader: one round trip to a remote store if nothing has changed. */
  @Nullable Version newestToRead(@Nullable Version known) {
    if (!isRemote) {
      return newest(known);
    }
    int number = known == null ? hint() : known.number();
    for (int round = 0; round < 2 && number > 0; round++) {
      Glance glance =
          glance(
              number,
              known != null && known.number() == number
                  ? known.location()
                  : location(number, GZIP));
      if (glance.newest() != null) {
        return glance.newest();
      }
      number = Math.max(glance.hint(), number + 1);
    }
    return newest(known);
  }

  /** The hint, and the version that was asked about if it is the newest. */
  private record Glance(@Nullable Version newest, int hint) {}

  /**
   * Asks at once for a version and for its successor. The answers come in no order, so a clean-up
   * could delete both between them; but then later commits have long moved the hint on.
   */
  private Glance glance(int number, String location) {
    List<Supplier<@Nullable Object>> questions =
        List.of(
            () -> files.identity(location),
            this::hint,
            () -> files.isFile(location(number + 1, GZIP)),
            () -> files.isFile(location(number + 1, PLAIN)));
    List<@Nullable Object> answers = Overlap.map(true, questions, Supplier::get);
    Object identity = answers.get(0);
    int hint = (int) Objects.requireNonNull(answers.get(1));
    boolean isNewest = hint == number && !answers.contains(true);
    return new Glance(
        identity != null && isNewest ? new Version(number, location, identity) : null, hint);
  }

  /** Null if the file was deleted meanwhile. */
  @Nullable TableMetadata read(Version version) {
    if (version.identity().equals(LOST)) {
      throw new DamagedFileException(
          version.location(),
          "it is missing, although %s names it. Restore it, or delete the hint to go on without that commit"
              .formatted(hintLocation()));
    }
    byte[] stored = files.read(version.location());
    return stored == null ? null : MetadataFile.decode(version.location(), stored);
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

    String location = location(number, GZIP);

    files.requireAtomicCreate(location);
    // Encoding is the dearest step. The hint also shows a base that a missing version has cut off.
    if (!Objects.equals(base, newestToRead(null))
        || !create(location, MetadataFile.encode(location, metadata))) {
      throw new CommitFailedException("Another writer committed %s first", location);
    }
    if (base != null) {
      confirmBase(base, location);
    }
    try {
      files.overwrite(hintLocation(), Integer.toString(number).getBytes(StandardCharsets.US_ASCII));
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
      if (find(middle) != null) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    Instant limit = Instant.now().minus(MIN_AGE);
    for (int number = low; number <= newest - KEPT_VERSIONS; number++) {
      Version old = find(number);
      // A version was in use as a base until the next one came.
      Version next = find(number + 1);
      Instant replaced = next == null ? null : files.modifiedAt(next.location());
      if (old == null || replaced == null || replaced.isAfter(limit)) {
        return;
      }
      files.deleteTree(old.location());
    }
  }

  /** Deletes the newest version last, so that no reader sees the table go back in time. */
  void deleteAll() {
    files.deleteTree(hintLocation());
    listed()
        .sorted()
        .mapToObj(this::find)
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
      if (highestListed() > base.number() + 1) {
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
        return isUnchanged(version);
      } catch (UncheckedIOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private boolean isUnchanged(Version version) {
    return version.identity().equals(files.identity(version.location()));
  }

  private Version lastFrom(Version start) {
    Version last = start;
    for (Version next = find(last.number() + 1); next != null; next = find(last.number() + 1)) {
      last = next;
    }
    return last;
  }

  private @Nullable Version find(int number) {

    if (number <= 0) {
      return null;
    }
    List<String> names = List.of(location(number, GZIP), location(number, PLAIN));
    int found = Overlap.map(isRemote, names, files::isFile).indexOf(true);
    Object identity = found < 0 ? null : files.identity(names.get(found));
    return identity == null ? null : new Version(number, names.get(found), identity);
  }

  private String location(int number, String suffix) {
    return folder + "/v" + number + suffix;
  }

  /** 0 if the hint is missing or unreadable. */
  private int hint() {
    byte[] stored;
    try {
      stored = files.read(hintLocation());
    } catch (UncheckedIOException e) {
      // It may have been replaced while it was read. A store that is down fails the next call too.
      return 0;
    }
    String text = stored == null ? "" : new String(stored, StandardCharsets.US_ASCII).strip();
    return text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
  }

  private String hintLocation() {
    return folder + "/version-hint.text";
  }

  private int highestListed() {
    return listed().max().orElse(0);
  }

  private IntStream listed() {
    return files.list(folder).stream()
        .map(entry -> NAME.matcher(entry.name()))
        .filter(Matcher::matches)
        .mapToInt(name -> Integer.parseInt(name.group(1)));
  }
}
