package dev.winnow.writer.verify;

import dev.winnow.format.index.IndexManifest;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.sidecar.Sidecar;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.key.Tombstones;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;

/** Checks the files that say what a table holds. */
public final class MetadataCheck {
  private MetadataCheck() {}

  /** Nothing else can be checked if there is a problem of the kind {@code METADATA}. */
  public static List<Problem> run(TableVersion table) {
    List<Problem> problems = new ArrayList<>();
    attempt(Problem.Check.METADATA, () -> checkManifests(table), problems);
    String manifest = table.metadata().properties().get(IndexManifest.PROPERTY);
    if (manifest != null) {
      attempt(
          Problem.Check.INDEX,
          () -> IndexManifest.read(table.storage(), TableIndexes.of(table).folder() + manifest),
          problems);
    }
    PrimaryKey key = table.primaryKey();
    if (key != null
        && problems.stream().noneMatch(found -> found.check() == Problem.Check.METADATA)) {
      LiveFiles.of(table).stream()
          .filter(file -> file.name() == null)
          .map(
              file ->
                  new Problem(
                      Problem.Check.KEY,
                      file.stored().location(),
                      "Another engine wrote it without checking the primary key; compact moves its rows into the layout"))
          .forEach(problems::add);
      attempt(Problem.Check.KEY, () -> readTombstones(table, key, problems), problems);
    }
    return problems;
  }

  private static void checkManifests(TableVersion table) {
    Snapshot snapshot = table.snapshot();
    if (snapshot != null) {
      // The snapshot may have read its list long ago. Opening a manifest checks its seal.
      table.io().newInputFile(snapshot.manifestListLocation()).getLength();
    }
    Set<String> seen = new HashSet<>();
    for (FileEntry file : LiveFiles.of(table)) {
      if (!seen.add(file.data().location())) {
        throw new DamagedFileException(
            table.location(), "it lists " + file.data().location() + " twice");
      }
    }
  }

  private static void readTombstones(TableVersion table, PrimaryKey key, List<Problem> problems) {
    RowFetcher reader = new RowFetcher(table.storage(), key.columnsAndSequence());
    for (Tombstones.File file : Tombstones.of(table).inForce(table, System.currentTimeMillis())) {
      reader.fetchAll(file.stored(), (rows, columns) -> {});
      String index = TableIndexes.of(table).ownSidecar(file.stored());
      try (Sidecar sidecar = new Sidecar(table.storage(), index, file.stored())) {
        attempt(Problem.Check.INDEX, sidecar::verify, problems);
      }
    }
  }

  private static void attempt(Problem.Check check, Runnable reading, List<Problem> problems) {
    try {
      reading.run();
    } catch (DamagedFileException | UncheckedIOException | NotFoundException e) {
      problems.add(Problem.of(check, null, e));
    }
  }
}
