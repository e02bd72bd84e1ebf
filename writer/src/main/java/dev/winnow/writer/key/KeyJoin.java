package dev.winnow.writer.key;

import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.KeySet;
import dev.winnow.format.key.Keys;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.key.KeySearch;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.writer.batch.BatchBuffer;
import dev.winnow.writer.batch.Piece;
import dev.winnow.writer.spill.SpillFile;
import dev.winnow.writer.spill.Workspace;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings the new and the stored entries of each key together. New entries that fit in memory are
 * looked up through key indexes. Else both sides go to a local disk, split by hash until they fit.
 */
final class KeyJoin {
  /** Hashes, the hash table and the copy of the winners take this many times the entries' bytes. */
  private static final int WORKING_FACTOR = 3;

  private static final long MAX_BUFFER_BYTES = 256 << 20;
  private static final int PARTS = 32;

  /** Entries that can be read once. */
  private interface Side {
    /** Hands over all entries, or at least those of some keys if they are given. */
    void forEach(@Nullable Keys wanted, Consumer<StructVector> consumer);
  }

  private final KeyCheck check;
  private final Referee referee;
  private final @Nullable Workspace workspace;

  /** With no workspace, all new entries stay in memory. */
  KeyJoin(KeyCheck check, Outcome outcome, @Nullable Workspace workspace) {
    this.check = check;
    this.referee = new Referee(check, outcome);
    this.workspace = workspace;
  }

  void run() {
    join(
        (wanted, consumer) -> read(true, wanted, consumer),
        (wanted, consumer) -> read(false, wanted, consumer),
        0);
  }

  private void read(boolean isNew, @Nullable Keys wanted, Consumer<StructVector> consumer) {
    Storage storage = check.storage();
    RowFetcher fetcher = new RowFetcher(storage, check.key().columnsAndSequence());
    KeySearch search = null;
    for (int i = 0; i < check.sources().size(); i++) {
      int number = i;
      Source source = check.sources().get(number);
      if (source.role().isNew() == isNew) {
        search =
            search == null && wanted != null ? new KeySearch(storage, check.key(), wanted) : search;
        fetcher.fetch(
            source.file().stored(),
            search == null ? source.rows(storage) : source.within(search.candidates(source.file())),
            (positions, columns) ->
                consumer.accept(Entries.batch(check.key(), number, positions, columns)));
      }
    }
  }

  private void join(Side incoming, Side stored, int depth) {
    BatchBuffer buffer = new BatchBuffer();
    try (Parts parts = new Parts(depth);
        Parts storedParts = new Parts(depth)) {
      incoming.forEach(
          null,
          batch -> {
            long cost = BatchBuffer.cost(batch);
            if (!buffer.isEmpty() && !fits(buffer.bytes() + cost)) {
              parts.addWinners(buffer);
            }
            buffer.add(batch, cost);
          });
      if (parts.files.isEmpty()) {
        settle(buffer, stored);
        return;
      }
      parts.addWinners(buffer);
      parts.files.values().forEach(SpillFile::seal);
      stored.forEach(null, batch -> storedParts.add(new Entries(batch)));
      storedParts.files.values().forEach(SpillFile::seal);
      parts
          .files
          .keySet()
          .forEach(part -> join(parts.side(part), storedParts.side(part), depth + 1));
    }
  }

  private void settle(BatchBuffer buffer, Side stored) {
    if (!buffer.isEmpty()) {
      Entries all = new Entries(buffer.drain());
      KeySet set = new KeySet(all.keys());
      Entries winners = referee.winners(all, set);
      referee.settle(
          winners,
          set.hasDuplicates() ? new KeySet(winners.keys()) : set,
          consumer -> stored.forEach(winners.keys(), consumer));
    }
  }

  private boolean fits(long bytes) {
    return workspace == null
        || (bytes <= MAX_BUFFER_BYTES
            && workspace.reserve(bytes * WORKING_FACTOR) >= bytes * WORKING_FACTOR);
  }

  /** Entries on disk, split by a hash that differs at each depth. */
  private final class Parts implements AutoCloseable {
    private final Map<Integer, SpillFile> files = new HashMap<>();
    private final int depth;

    Parts(int depth) {
      this.depth = depth;
    }

    /** Leaving the losers out makes the parts shrink even if one key has all the rows. */
    void addWinners(BatchBuffer buffer) {
      Entries all = new Entries(buffer.drain());
      add(referee.winners(all, new KeySet(all.keys())));
    }

    void add(Entries entries) {
      long[] hashes = entries.keys().hashes();
      int[] parts = new int[hashes.length];
      Arrays.setAll(parts, row -> Math.floorMod(KeyHash.of(hashes[row] + depth), PARTS));
      Piece.split(entries.batch(), parts, PARTS)
          .forEach(
              piece ->
                  files
                      .computeIfAbsent(
                          piece.destination(),
                          part -> new SpillFile(Objects.requireNonNull(workspace)))
                      .add(piece.rows()));
    }

    Side side(int part) {
      SpillFile file = files.get(part);
      return file == null ? (wanted, consumer) -> {} : (wanted, consumer) -> file.forEach(consumer);
    }

    @Override
    public void close() {
      files.values().forEach(SpillFile::close);
    }
  }
}
