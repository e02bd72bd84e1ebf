package dev.winnow.format.table;

import static dev.winnow.format.table.MetadataFile.GZIP;
import static dev.winnow.format.table.MetadataFile.PLAIN;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The numbered metadata files of one table: names them, and finds and reads the newest. */
final class VersionLog {
  private static final Pattern NAME = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json");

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

  boolean isUnchanged(Version version) {
    return version.identity().equals(files.identity(version.location()));
  }

  private Version lastFrom(Version start) {
    Version last = start;
    for (Version next = find(last.number() + 1); next != null; next = find(last.number() + 1)) {
      last = next;
    }
    return last;
  }

  @Nullable Version find(int number) {
    if (number <= 0) {
      return null;
    }
    List<String> names = List.of(location(number, GZIP), location(number, PLAIN));
    int found = Overlap.map(isRemote, names, files::isFile).indexOf(true);
    Object identity = found < 0 ? null : files.identity(names.get(found));
    return identity == null ? null : new Version(number, names.get(found), identity);
  }

  String location(int number, String suffix) {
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

  String hintLocation() {
    return folder + "/version-hint.text";
  }

  int highestListed() {
    return listed().max().orElse(0);
  }

  IntStream listed() {
    return files.list(folder).stream()
        .map(entry -> NAME.matcher(entry.name()))
        .filter(Matcher::matches)
        .mapToInt(name -> Integer.parseInt(name.group(1)));
  }
}
