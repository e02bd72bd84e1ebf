package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.key.OnConflict;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.key.KeyFile;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Works out which rows a commit must take away to keep keys unique. Its new files are written
 * already and never change: a new row that loses is deleted by the very commit that adds it. So a
 * commit that another one overtakes repeats only lookups, and only of the keys that the other
 * touched.
 */
public final class KeyEnforcer {
  /** Past this many changed rows, checking all new keys again is no dearer. */
  private static final long MAX_CHANGED_ROWS = 500_000;

  private final TableVersion written;
  private final List<FileEntry> added;
  private final KeyCheck.Engine engine;
  private final boolean isStatement;
  private Outcome outcome = new Outcome();
  private @Nullable Earlier earlier;

  /** What the last check saw. */
  private record Earlier(PrimaryKey key, Map<String, Source> stored) {}

  /**
   * Prepares the check of files that were written for a version with a primary key.
   *
   * @param added data files, and files of deleted keys
   * @param isStatement whether any collision is an error, as it is for UPDATE and MERGE
   */
  public KeyEnforcer(
      TableVersion written, List<FileEntry> added, KeyCheck.Engine engine, boolean isStatement) {
    this.written = written;
    this.added = added;
    this.engine = engine;
    this.isStatement = isStatement;
  }

  /**
   * Checks the new keys against a version.
   *
   * @param table has the schema that the commit will leave
   * @param removed by location, rows that the commit removes in any case
   */
  public Outcome check(
      TableVersion table, List<KeyFile> tombstones, Map<String, RoaringBitmap> removed) {
    PrimaryKey latest = Objects.requireNonNull(table.primaryKey());
    PrimaryKey asked = Objects.requireNonNull(written.primaryKey());
    PrimaryKey key = latest.with(isStatement ? OnConflict.ERROR : asked.onConflict());
    TableIndexes indexes = TableIndexes.of(table);
    Map<String, Source> stored = new LinkedHashMap<>();
    for (FileEntry file : LiveFiles.of(table)) {
      RoaringBitmap gone = removed.getOrDefault(file.data().location(), new RoaringBitmap());
      if (gone.getLongCardinality() + file.deletedRows() < file.stored().rowCount()) {
        stored.put(
            file.data().location(),
            new Source(Source.Role.ROWS, KeyFile.of(file, key, indexes), gone));
      }
    }
    if (!isStatement) {
      tombstones.forEach(
          file -> stored.put(file.stored().location(), new Source(Source.Role.TOMBSTONES, file)));
    }
    List<Source> changed =
        earlier != null && earlier.key().equals(key) ? changes(earlier.stored(), stored) : null;
    if (changed == null) {
      outcome = new Outcome();
    }
    engine.run(checks(table, key, stored.values(), changed)).forEach(outcome::addAll);
    earlier = new Earlier(key, stored);
    return outcome;
  }

  /** The rows that have come or gone, which the outcome now forgets; null if there are many. */
  private @Nullable List<Source> changes(Map<String, Source> before, Map<String, Source> after) {
    Map<String, Source> all = new HashMap<>(before);
    all.putAll(after);
    List<Source> changed = new ArrayList<>();
    long count = 0;
    for (Source source : all.values()) {
      Source old = before.get(source.location());
      Source now = after.get(source.location());
      if (Objects.equals(old, now)) {
        continue;
      }
      RoaringBitmap rows = RoaringBitmap.xor(rows(old), rows(now));
      count += rows.getCardinality();
      if (count > MAX_CHANGED_ROWS) {
        return null;
      }
      if (!rows.isEmpty()) {
        KeyFile file = source.file();
        changed.add(
            new Source(
                    source.role(), new KeyFile(file.stored(), file.sidecars(), null, file.bounds()))
                .only(rows));
        outcome.replaced().remove(source.location(), rows);
        outcome.deleted().remove(source.location(), rows);
      }
    }
    return changed;
  }

  private RoaringBitmap rows(@Nullable Source source) {
    return source == null ? new RoaringBitmap() : source.rows(written.storage());
  }

  private List<KeyCheck> checks(
      TableVersion table,
      PrimaryKey key,
      Collection<Source> stored,
      @Nullable List<Source> changed) {
    TableIndexes indexes = TableIndexes.of(table);
    List<Source> incoming = new ArrayList<>();
    for (FileEntry file : added) {
      boolean isDeletes = Tombstones.holds(table, file.data().location());
      incoming.add(
          new Source(
              isDeletes ? Source.Role.NEW_DELETES : Source.Role.NEW_ROWS,
              KeyFile.of(file, key, indexes)));
    }
    KeyCheck.Rules rules =
        new KeyCheck.Rules(
            table.storage(),
            key,
            written.schema().columns().stream().map(Term.Column::new).toList(),
            isStatement);
    Buckets storedBuckets = new Buckets(table, stored);
    Buckets changedBuckets = new Buckets(table, changed == null ? List.of() : changed);
    List<KeyCheck> checks = new ArrayList<>();
    new Buckets(table, incoming)
        .placed.forEach(
            (bucket, sources) -> {
              List<Source> changes = changedBuckets.of(bucket);
              if (changed == null || !changes.isEmpty()) {
                checks.add(
                    new KeyCheck(
                        rules,
                        Stream.concat(sources.stream(), storedBuckets.of(bucket).stream()).toList(),
                        changes));
              }
            });
    return checks;
  }

  /** Files by their bucket in the new files' layout. One that has none may hold any key. */
  private final class Buckets {
    private final Map<Integer, List<Source>> placed = new TreeMap<>();
    private final List<Source> unplaced = new ArrayList<>();

    Buckets(TableVersion table, Collection<Source> sources) {
      for (Source source : sources) {
        DataFileName name = DataFileName.parse(source.location());
        if (name != null
            && (source.role().isNew()
                || table.layout(name.layoutId()).spreadsLike(written.layout()))) {
          placed.computeIfAbsent(name.bucket(), bucket -> new ArrayList<>()).add(source);
        } else {
          unplaced.add(source);
        }
      }
    }

    List<Source> of(int bucket) {
      return Stream.concat(placed.getOrDefault(bucket, List.of()).stream(), unplaced.stream())
          .toList();
    }
  }
}
