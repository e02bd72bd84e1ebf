package dev.winnow.writer.key;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.NamedGzip;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * The files of keys that change feeds have deleted, as of one snapshot. They keep a late, older row
 * from reviving its key. They cannot be derived from anything, so a write fails without them.
 *
 * @param list the name of the file that lists them; empty if there are none
 * @param files oldest first
 */
public record Tombstones(String list, List<Tombstones.File> files) {
  /** Names the list in a snapshot's summary and, for a snapshot that lacks it, in a property. */
  public static final String LIST = "winnow.tombstones";

  public static final Tombstones NONE = new Tombstones("", List.of());

  public static final String FOLDER = "/_tombstones/";

  /**
   * One file of deleted keys.
   *
   * @param sequenceId the field id of the sequence column that it holds
   * @param deletedAt the time, in milliseconds, of its newest delete
   */
  public record File(StoredFile stored, int sequenceId, long deletedAt) {}

  /** Whether a file of a table holds deleted keys rather than rows. */
  public static boolean holds(TableVersion table, String location) {
    return location.startsWith(table.location() + FOLDER);
  }

  /** Those of the version's snapshot. Reads the list, which must be intact. */
  public static Tombstones of(TableVersion table) {
    return named(table, listOf(table));
  }

  /** Those in one of the table's lists, which must be intact. */
  public static Tombstones named(TableVersion table, String list) {
    if (list.isEmpty()) {
      return NONE;
    }
    String folder = table.location() + FOLDER;
    List<File> files = new ArrayList<>();
    try (InputStream input = table.io().newInputFile(folder + list).newStream()) {
      for (JsonNode file :
          JsonUtil.mapper().readTree(NamedGzip.expand(folder + list, input.readAllBytes()))) {
        StoredFile stored =
            new StoredFile(
                folder + file.required("name").asText(),
                file.required("size").asLong(),
                file.required("rows").asInt());
        files.add(
            new File(
                stored,
                file.required("sequence-field-id").asInt(),
                file.required("deleted-at-ms").asLong()));
      }
    } catch (UncheckedIOException e) {
      throw DamagedFileException.isLasting(e) ? lost(folder + list, e) : e;
    } catch (IOException | RuntimeException e) {
      throw lost(folder + list, e);
    }
    return new Tombstones(list, files);
  }

  /** The name of the snapshot's list. Other engines' commits pass their parent's on. */
  public static String listOf(TableVersion table) {
    String newest = table.metadata().properties().get(LIST);
    for (Snapshot snapshot = table.snapshot(); newest != null && snapshot != null; ) {
      String list = snapshot.summary().get(LIST);
      if (list != null || snapshot.parentId() == null) {
        return Objects.requireNonNullElse(list, "");
      }
      snapshot = table.metadata().snapshot(snapshot.parentId());
      if (snapshot == null) {
        return newest;
      }
    }
    return "";
  }

  /** The files that still count at a time, each of which is checked to be there. */
  public List<File> inForce(TableVersion table, long now) {
    PrimaryKey key = Objects.requireNonNull(table.primaryKey());
    Term.Column sequence = key.sequence();
    List<File> kept =
        files.stream()
            .filter(file -> sequence != null && file.sequenceId() == sequence.fieldId())
            .filter(file -> now - file.deletedAt() < key.tombstoneRetention().toMillis())
            .toList();
    for (File file : kept) {
      String location = file.stored().location();
      try {
        if (table.storage().size(location) != file.stored().size()) {
          throw lost(location, null);
        }
      } catch (UncheckedIOException e) {
        throw DamagedFileException.isLasting(e) ? lost(location, e) : e;
      }
    }
    return kept;
  }

  /** Writes a list of files. */
  static void write(TableVersion table, String location, List<File> files) {
    ArrayNode json = JsonUtil.mapper().createArrayNode();
    for (File file : files) {
      json.addObject()
          .put("name", file.stored().name())
          .put("size", file.stored().size())
          .put("rows", file.stored().rowCount())
          .put("sequence-field-id", file.sequenceId())
          .put("deleted-at-ms", file.deletedAt());
    }

    try (OutputStream output = table.io().newOutputFile(location).create()) {
      output.write(NamedGzip.compress(location, json.toString().getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
  }

  private static DamagedFileException lost(String location, @Nullable Exception cause) {
    return new DamagedFileException(
        location,
        "it is missing or not intact, and without its tombstones a late row could revive a deleted key. Restore it, or forget all deleted keys by making one write with tombstone_retention = '0 seconds'",
        cause);
  }
}
