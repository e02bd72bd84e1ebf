package dev.winnow.format.index;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The indexes that a table has at one version, and where their sidecars are. */
public final class TableIndexes implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final String FOLDER = "/_winnow/";
  private static final String ROWS_SUFFIX = ".rows";
  private static final String SIDECAR_SUFFIX = ".index";

  private static final Cache<TableVersion, TableIndexes> BY_VERSION =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  private final Storage storage;
  private final String folder;
  private final @Nullable String manifest;
  private final int granuleRows;
  private final List<Index> all;
  private final @Nullable KeyIndex key;

  /** Making and hashing a location anew would cost more than the probe that it is for. */
  private transient Map<String, List<String>> ownSidecars = new ConcurrentHashMap<>();

  private TableIndexes(TableVersion version) {
    Map<String, String> properties = version.metadata().properties();
    this.storage = version.storage();
    this.folder = version.location() + FOLDER;
    String manifestName = properties.get(IndexManifest.PROPERTY);
    this.manifest = manifestName == null ? null : folder + manifestName;
    this.granuleRows = version.layout().granularity();
    Schema schema = version.schema();
    List<Term.Column> columns = new ArrayList<>();
    addAtomicFields(schema, schema.asStruct(), columns);
    List<Index> indexes = new ArrayList<>();
    columns.forEach(column -> indexes.add(Index.implicit(MinMaxKind.EACH_GRANULE, column, false)));
    IndexDefinition.of(version).forEach(declared -> indexes.addAll(declared.bind(version)));
    for (Term.Column column : columns) {
      add(new BitmapKind(), column, version.settings().bitmap(column.fieldId()), indexes);
      add(new DictionaryKind(), column, version.settings().dictionary(column.fieldId()), indexes);
    }
    this.all = List.copyOf(indexes);
    PrimaryKey primaryKey = version.primaryKey();
    this.key = primaryKey == null ? null : new KeyIndex(primaryKey.columns());
  }

  public static TableIndexes of(TableVersion version) {
    return BY_VERSION.get(version, TableIndexes::new);
  }

  private void readObject(ObjectInputStream input) throws IOException, ClassNotFoundException {
    input.defaultReadObject();
    ownSidecars = new ConcurrentHashMap<>();
  }

  private static void addAtomicFields(
      Schema schema, Types.StructType struct, List<Term.Column> columns) {
    for (Types.NestedField field : struct.fields()) {
      if (field.type().isStructType()) {
        addAtomicFields(schema, field.type().asStructType(), columns);
      } else if (field.type().isPrimitiveType() && field.type().typeId() != Type.TypeID.UNKNOWN) {
        columns.add(Term.Column.of(schema, field.fieldId()));
      }
    }
  }

  private static void add(
      IndexKind kind, Term column, TableSettings.Mode mode, List<Index> indexes) {
    if (mode != TableSettings.Mode.OFF) {
      indexes.add(Index.implicit(kind, column, mode == TableSettings.Mode.AUTO));
    }
  }

  /**
   * In the order in which they are best probed: bounds, declared indexes, bitmaps, dictionaries.
   */
  public List<Index> all() {
    return all;
  }

  /** Absent if the table has no primary key. */
  public @Nullable KeyIndex key() {
    return key;
  }

  public Storage storage() {
    return storage;
  }

  /** The rows in a granule of the indexes that are built now. */
  public int granuleRows() {
    return granuleRows;
  }

  /** The folder of all index files, with a slash at the end. */
  public String folder() {
    return folder;
  }

  /** The location of the sidecar that is written with a data file. */
  public String ownSidecar(StoredFile file) {
    return stem(file) + SIDECAR_SUFFIX;
  }

  /** The location of the copy of a data file's rows, which hybrid storage writes with it. */
  public String rowSidecar(StoredFile file) {
    return stem(file) + ROWS_SUFFIX;
  }

  private String stem(StoredFile file) {
    String name = file.name();
    return folder + name.substring(0, name.lastIndexOf('.'));
  }

  /** A name in the folder, for a sidecar that is built after its data file. */
  public static String newSidecarName() {
    return "late-" + UUID.randomUUID() + SIDECAR_SUFFIX;
  }

  /** The locations of a file's sidecars: its own, if Winnow wrote it, then those built later. */
  public List<String> sidecarsOf(StoredFile file) {
    List<String> own =
        ownSidecars.computeIfAbsent(
            file.location(),
            location ->
                DataFileName.parse(location) == null ? List.of() : List.of(ownSidecar(file)));
    List<String> later = manifest().sidecars().get(file.location());
    return later == null
        ? own
        : Stream.concat(own.stream(), later.stream().map(name -> folder + name)).toList();
  }

  public FileIndexes open(StoredFile file) {
    return FileIndexes.open(storage, file, sidecarsOf(file));
  }

  /** The sidecars that were built later; none if their list is missing or damaged. */
  public IndexManifest manifest() {
    return manifest(failure -> true);
  }

  /**
   * The same, but a failure of storage is thrown: a list that builds on none would lose them all.
   */
  public IndexManifest manifestToChange() {
    return manifest(DamagedFileException::isLasting);
  }

  private IndexManifest manifest(Predicate<RuntimeException> isBearable) {
    if (manifest == null) {
      return IndexManifest.EMPTY;
    }
    try {
      return IndexManifest.read(storage, manifest);
    } catch (DamagedFileException | UncheckedIOException e) {
      if (!isBearable.test(e)) {
        throw e;
      }
      FileIndexes.warnOnce(manifest, e);
      return IndexManifest.EMPTY;
    }
  }
}
