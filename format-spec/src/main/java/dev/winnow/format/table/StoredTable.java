package dev.winnow.format.table;

import dev.winnow.format.io.Storage;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/**
 * A table in a folder, or a draft of one. Thread-safe; keep it, as it remembers what it has read.
 */
public abstract sealed class StoredTable permits PublishedTable, DraftTable {

  private static final Pattern LOGIN = Pattern.compile("\\w+://[^/:]*:[^/]*@");

  private final Storage storage;
  private final String location;

  StoredTable(Storage storage, String location) {
    this.storage = storage;
    this.location = location;
  }

  /** The table at an absolute location, which need not exist yet. Reads nothing. */
  public static StoredTable open(Storage storage, String location) {
    if (LOGIN.matcher(location).lookingAt()) {
      throw new IllegalArgumentException(
          "A table's location is stored in its metadata, so it cannot hold a key and a secret; give them as Hadoop settings, such as fs.s3a.access.key and fs.s3a.secret.key");
    }
    return new PublishedTable(storage, location.replaceFirst("/+$", ""));
  }

  /** Creates an empty table in a folder that holds no files. */
  public static StoredTable create(Storage storage, String location, TableDefinition definition) {
    StoredTable table = open(storage, location);
    table.draftCreation(definition).publish();
    return table;
  }

  public Storage storage() {
    return storage;
  }

  public String location() {
    return location;
  }

  /** The newest version, the same instance while nothing changes; null if there is no table. */
  public abstract @Nullable TableVersion find();

  /**
   * As {@link #find}, for a query that has just asked once: a remote store is spared a second
   * check.
   */
  public @Nullable TableVersion findAgain() {
    return find();
  }

  /** Whether there is a table, even one whose metadata cannot be read. */
  public abstract boolean exists();

  /** As {@link #find}, for a table that must exist. */
  public TableVersion current() {
    TableVersion version = find();
    if (version == null) {
      throw new MissingTableException("There is no Winnow table at " + location);
    }
    return version;
  }

  /**
   * Iceberg's interface for changes, starting from the newest version. Take one for each change.
   */
  public Table iceberg() {
    return new BaseTable(new Operations(this), location);
  }

  /**
   * Commits a change of metadata, which is computed again if another writer comes first. It was
   * certainly not committed after any exception but {@code CommitStateUnknownException}.
   */
  public void update(Function<TableVersion, TableMetadata> change) {
    TableVersion first = current();
    Map<String, String> properties = new HashMap<>(TableDefinition.DEFAULTS);
    properties.putAll(first.metadata().properties());
    AtomicReference<@Nullable TableVersion> unused = new AtomicReference<>(first);
    Tasks.foreach(this)
        .retry(Integer.parseInt(properties.get(TableProperties.COMMIT_NUM_RETRIES)))
        .exponentialBackoff(
            Long.parseLong(properties.get(TableProperties.COMMIT_MIN_RETRY_WAIT_MS)),
            Long.parseLong(properties.get(TableProperties.COMMIT_MAX_RETRY_WAIT_MS)),
            PropertyUtil.propertyAsLong(
                properties,
                TableProperties.COMMIT_TOTAL_RETRY_TIME_MS,
                TableProperties.COMMIT_TOTAL_RETRY_TIME_MS_DEFAULT),
            2)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            table -> {
              TableVersion base =
                  Objects.requireNonNullElseGet(unused.getAndSet(null), this::current);
              commit(base.metadata(), change.apply(base));
            });
  }

  /** Starts a new table here. Refuses a folder that holds files of anything else. */
  public DraftTable draftCreation(TableDefinition definition) {
    TableVersion first = new TableVersion(storage, location, definition.create(location));
    new TableFolder(storage, location).claim();
    return new DraftTable(this, null, first);
  }

  /** Starts an empty table that will take the place of a version, and keep its history. */
  public DraftTable draftReplacement(TableVersion old, TableDefinition definition) {
    return new DraftTable(
        this, old, new TableVersion(storage, location, definition.replace(old.metadata())));
  }

  /**
   * Makes the metadata current if the base still is.
   *
   * @param base null for a new table
   * @throws CommitFailedException if the base is not current
   */
  abstract void commit(@Nullable TableMetadata base, TableMetadata updated);
}
