package dev.winnow.format.table;

import dev.winnow.format.io.Storage;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Layouts;
import dev.winnow.format.store.StorageIO;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** A table as of one commit, or one of its snapshots. Immutable, and for the driver only. */
public final class TableVersion {
  private final Storage storage;
  private final String location;
  private final TableMetadata metadata;
  private final Schema schema;
  private final @Nullable Snapshot snapshot;
  private final boolean isTimeTravel;
  private final List<Layout> layouts;
  private final Layout layout;
  private final TableSettings settings;
  private final @Nullable PrimaryKey primaryKey;

  TableVersion(Storage storage, String location, TableMetadata metadata) {
    this(
        storage,
        location,
        metadata,
        metadata.schema(),
        metadata.currentSnapshot(),
        false,
        metadata.properties());
  }

  private TableVersion(
      Storage storage,
      String location,
      TableMetadata metadata,
      Schema schema,
      @Nullable Snapshot snapshot,
      boolean isTimeTravel,
      Map<String, String> settings) {
    FormatVersion.requireSupported(location, metadata.properties());
    this.storage = storage;
    this.location = location;
    this.metadata = metadata;
    this.schema = schema;
    this.snapshot = snapshot;
    this.isTimeTravel = isTimeTravel;
    this.layouts = Layouts.parse(metadata.properties(), schema);
    this.layout = newestThatFits();
    this.settings = TableSettings.of(schema, settings).under(layout.orientation());
    this.primaryKey = PrimaryKey.of(schema, settings);
  }

  private Layout newestThatFits() {
    for (int id = layouts.size() - 1; id >= 0; id--) {
      if (layouts.get(id).fits(schema)) {
        return layouts.get(id);
      }
    }
    throw new IllegalStateException(
        "Another engine has dropped or widened a key column of "
            + location
            + "; copy its rows into a new table with that engine");
  }

  public Storage storage() {
    return storage;
  }

  public FileIO io() {
    return new StorageIO(storage);
  }

  /** The table's folder, with no slash at the end. */
  public String location() {
    return location;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** The current schema or, after {@link #atSnapshot}, the one that the snapshot was made with. */
  public Schema schema() {
    return schema;
  }

  /** Null until something is written. */
  public @Nullable Snapshot snapshot() {
    return snapshot;
  }

  /** Whether time travel has led to another snapshot than the one that was current. */
  public boolean isPast() {
    return !Objects.equals(snapshot, metadata.currentSnapshot());
  }

  /** Whether this came from {@link #atSnapshot}, and so has the columns of that time. */
  public boolean isTimeTravel() {
    return isTimeTravel;
  }

  /** The partition specs by id, bound to {@link #schema()}. */
  public Map<Integer, PartitionSpec> specs() {
    if (schema.schemaId() == metadata.currentSchemaId()) {
      return metadata.specsById();
    }
    return metadata.specs().stream()
        .filter(
            spec ->
                spec.fields().stream()
                    .allMatch(field -> schema.findField(field.sourceId()) != null))
        .collect(Collectors.toMap(PartitionSpec::specId, spec -> spec.toUnbound().bind(schema)));
  }

  /** The layout of new files. */
  public Layout layout() {
    return layout;
  }

  /** All that the table has had, oldest first. */
  public List<Layout> layouts() {
    return layouts;
  }

  public Layout layout(int id) {
    if (id >= layouts.size()) {
      throw new IllegalStateException(
          "A data file's name has layout " + id + ", which " + location + " never had");
    }
    return layouts.get(id);
  }

  public TableSettings settings() {
    return settings;
  }

  public @Nullable PrimaryKey primaryKey() {
    return primaryKey;
  }

  /** Whether the table has been replaced since this version's schema was current. */
  public boolean isFromBeforeReplacement() {
    return schema.highestFieldId()
        <= metadata.propertyAsInt(TableDefinition.LAST_REPLACED_FIELD_ID, 0);
  }

  /** The version that committing this metadata would give. */
  public TableVersion withMetadata(TableMetadata changed) {
    return new TableVersion(storage, location, changed);
  }

  /** An empty table that is never stored, to describe files that derive from this one's. */
  public TableVersion derived(String folder, TableDefinition definition) {
    return new TableVersion(storage, folder, definition.create(folder));
  }

  /** The same with other values for some of the properties that {@link #settings()} come from. */
  public TableVersion withSettings(Map<String, String> overrides) {
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.putAll(overrides);
    return new TableVersion(
        storage, location, metadata, schema, snapshot, isTimeTravel, properties);
  }

  /** The rows and the schema that the table had at a snapshot. */
  public TableVersion atSnapshot(long snapshotId) {
    Snapshot past = metadata.snapshot(snapshotId);
    if (past == null) {
      throw new IllegalArgumentException(
          location
              + " has no snapshot "
              + snapshotId
              + "; its metadata table \"snapshots\" lists those that it has");
    }
    return new TableVersion(
        storage,
        location,
        metadata,
        metadata.schemasById().getOrDefault(past.schemaId(), metadata.schema()),
        past,
        true,
        metadata.properties());
  }

  /** The rows of a snapshot, under this version's schema. */
  public TableVersion withRowsOf(Snapshot other) {
    return new TableVersion(
        storage, location, metadata, schema, other, false, metadata.properties());
  }

  /** The table at the snapshot that was current at a time. */
  public TableVersion atTime(Instant time) {
    List<HistoryEntry> history = metadata.snapshotLog();
    for (int i = history.size() - 1; i >= 0; i--) {
      if (history.get(i).timestampMillis() <= time.toEpochMilli()) {
        return atSnapshot(history.get(i).snapshotId());
      }
    }
    throw new IllegalArgumentException(
        location
            + " has no snapshot as old as "
            + time
            + (history.isEmpty()
                ? ""
                : "; its first is from " + Instant.ofEpochMilli(history.get(0).timestampMillis())));
  }
}
