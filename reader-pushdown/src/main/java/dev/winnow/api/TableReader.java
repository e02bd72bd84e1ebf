package dev.winnow.api;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.key.KeyLookup;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.sorted.IndexPlanner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table: a row by its primary key, or the rows that meet a condition.
 *
 * <pre>{@code
 * TableReader users = TableReader.open("/data/warehouse/db/users");
 * Optional<Row> user = users.get(42);
 * try (Stream<Row> rows = users.select("id", "name").scan(Condition.equal("country", "NZ"))) {
 *   rows.forEach(System.out::println);
 * }
 * }</pre>
 *
 * <p>A reader is thread-safe and holds no file open, so keep one and share it. Each call sees all
 * that was committed before it began. A wrong name or value is an {@link IllegalArgumentException},
 * and a failure of storage an {@link java.io.UncheckedIOException}.
 */
public final class TableReader {
  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]+:/");

  private final Versions versions;

  /** Empty for all columns. */
  private final List<String> selected;

  private volatile @Nullable Projection projection;

  /** The selected columns in one version. */
  private record Projection(Versions.Version version, List<Term.Column> columns, RowShape shape) {}

  private TableReader(Versions versions, List<String> selected) {
    this.versions = versions;
    this.selected = selected;
    project();
  }

  /** Opens the table in a local folder. */
  public static TableReader open(Path folder) {
    return open(folder.toAbsolutePath().toString());
  }

  /** Opens the table in a local folder, or at a location such as {@code s3a://bucket/db/users}. */
  public static TableReader open(String location) {
    return open(location, Map.of());
  }

  /** Opens a table with settings for Hadoop's file systems, such as {@code fs.s3a.endpoint}. */
  public static TableReader open(String location, Map<String, String> hadoopSettings) {
    String absolute =
        SCHEME.matcher(location).lookingAt()
            ? location
            : Path.of(location).toAbsolutePath().normalize().toString();
    Storage storage = Storage.withSettings(hadoopSettings);
    return new TableReader(new Versions(StoredTable.open(storage, absolute)), List.of());
  }

  /** A reader of the same table whose rows have these columns, or nested fields as {@code a.b}. */
  public TableReader select(String... columns) {
    if (columns.length == 0) {
      throw new IllegalArgumentException("select needs at least one column");
    }
    return new TableReader(versions, List.of(columns));
  }

  /** The names of the columns that rows have now. */
  public List<String> columns() {
    return project().shape().names();
  }

  /**
   * The columns of the primary key, in the order that {@link #get} takes; empty if there is none.
   */
  public List<String> primaryKey() {
    return versions.current().keyNames();
  }

  /**
   * The row with a primary key, if there is one.
   *
   * @param key a value for each column of the key; any kind of number serves for a numeric column
   */
  public Optional<Row> get(Object... key) {
    Projection now = project();
    KeyLookup.Found found = now.version().find(key, now.columns());
    return found == null
        ? Optional.empty()
        : Optional.of(now.shape().row(found.columns(), found.row()));
  }

  /** All rows, as {@link #scan(Condition)} gives them. */
  public Stream<Row> scan() {
    return scan(Condition.allOf(List.of()));
  }

  /**
   * The rows that meet a condition, in no set order, as the table is at this call. They are read as
   * the stream is consumed, and the table's indexes skip what cannot match. Close a stream that may
   * not be read to its end.
   */
  public Stream<Row> scan(Condition condition) {
    Projection now = project();
    TableVersion table = now.version().table();
    Query query = new Query(now.columns(), condition.toFilter(table, false));
    BatchReader batches = IndexPlanner.cheapest(table, query).wholeSplit().open(new ScanCounters());
    RowCursor rows = new RowCursor(batches, now.shape());
    return StreamSupport.stream(rows, false).onClose(rows::close);
  }

  private Projection project() {
    Versions.Version version = versions.current();
    Projection known = projection;
    if (known == null || !known.version().equals(version)) {
      TableVersion table = version.table();
      List<Term.Column> columns =
          selected.isEmpty()
              ? table.schema().columns().stream().map(Term.Column::new).toList()
              : selected.stream()
                  .map(name -> Names.column(table.schema(), name))
                  .distinct()
                  .toList();
      known =
          new Projection(
              version,
              columns,
              new RowShape(
                  columns.stream().map(Term.Column::field).toList(),
                  table.metadata().properties()));
      projection = known;
    }
    return known;
  }
}
