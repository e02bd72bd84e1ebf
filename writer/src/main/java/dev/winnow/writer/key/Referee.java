package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.KeySet;
import dev.winnow.format.key.OnConflict;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.vector.StructVector;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Applies a table's rules to rows that share a key, and notes which of them must go. */
final class Referee {
  private final KeyCheck check;
  private final PrimaryKey key;
  private final Outcome outcome;

  Referee(KeyCheck check, Outcome outcome) {
    this.check = check;
    this.key = check.key();
    this.outcome = outcome;
  }

  /** Keeps one of the new entries of each key. */
  Entries winners(Entries entries, KeySet set) {
    if (!set.hasDuplicates()) {
      return entries;
    }
    int[] first = new int[entries.size()];
    int[] best = new int[entries.size()];
    for (int row = 0; row < first.length; row++) {
      first[row] = set.find(entries.keys(), row);
      if (first[row] == row || entries.compareSequence(row, entries, best[first[row]]) > 0) {
        best[first[row]] = row;
      }
    }
    BitSet contested = new BitSet();
    BitSet tied = new BitSet();
    for (int row = 0; row < first.length; row++) {
      if (best[first[row]] != row) {
        lose(entries, row, best[first[row]], contested, tied);
      }
    }
    long[] hashes = RowHashes.of(check, entries, tied);
    tied.stream()
        .filter(row -> hashes[row] != hashes[best[first[row]]])
        .forEach(row -> contested.set(best[first[row]]));
    return entries.take(
        IntStream.range(0, first.length).filter(row -> best[first[row]] == row).toArray(),
        contested);
  }

  /** A tie is an error only if no later row of the batch beats both, so it is only marked here. */
  private void lose(Entries entries, int row, int winner, BitSet contested, BitSet tied) {
    boolean isRow = isRow(entries, row);
    if (key.onConflict() == OnConflict.ERROR && (isRow || isRow(entries, winner))) {
      throw new DuplicateKeyException(
          key,
          entries.keys(),
          row,
          check.isStatement()
              ? "the statement gives it to several rows"
              : "several of the written rows have it. Keep one of them, or name a sequence_column that decides, or write with on_conflict = 'ignore'");
    }
    if (isRow) {
      note(outcome.dropped(), entries, row);
    }
    if (entries.compareSequence(row, entries, winner) < 0) {
      return;
    }
    if (entries.isContested(row) || isRow != isRow(entries, winner)) {
      contested.set(winner);
    } else if (isRow && key.onConflict() == OnConflict.UPDATE) {
      tied.set(row);
      tied.set(winner);
    }
  }

  /**
   * Sets the last new entry of each key against the table's rows and tombstones.
   *
   * @param stored hands over at least those stored entries that have one of the keys
   */
  void settle(Entries winners, KeySet set, Consumer<Consumer<StructVector>> stored) {
    for (int row = 0; row < winners.size(); row++) {
      if (winners.isContested(row)) {
        throw new DuplicateKeyException(key, winners.keys(), row, tieProblem());
      }
    }
    BitSet isLive = new BitSet();
    BitSet isBuried = new BitSet();
    stored.accept(
        batch -> {
          Entries old = new Entries(batch);
          for (int oldRow = 0; oldRow < old.size(); oldRow++) {
            int row = set.find(old.keys(), oldRow);
            if (row >= 0 && role(old, oldRow) == Source.Role.ROWS) {
              isLive.set(row);
              meet(winners, row, old, oldRow);
            } else if (row >= 0 && winners.compareSequence(row, old, oldRow) < 0) {
              isBuried.set(row);
            }
          }
        });
    // A live row is newer than any tombstone of its key.
    isBuried.andNot(isLive);
    isBuried.stream()
        .filter(row -> isRow(winners, row))
        .forEach(row -> note(outcome.dropped(), winners, row));
  }

  private void meet(Entries winners, int row, Entries old, int oldRow) {
    boolean isNewer = winners.compareSequence(row, old, oldRow) >= 0;
    if (!isRow(winners, row)) {
      if (isNewer) {
        note(outcome.deleted(), old, oldRow);
      }
    } else if (key.onConflict() == OnConflict.ERROR) {
      throw new DuplicateKeyException(
          key,
          winners.keys(),
          row,
          check.isStatement()
              ? "the statement gives it to a row, and another row of the table has it"
              : "the table has a row with it. Write with on_conflict = 'update' to replace that row, or with on_conflict = 'ignore' to keep it");
    } else if (key.onConflict() == OnConflict.UPDATE && isNewer) {
      note(outcome.replaced(), old, oldRow);
    } else {
      note(outcome.dropped(), winners, row);
    }
  }

  private String tieProblem() {
    Term.Column sequence = key.sequence();
    return sequence == null
        ? "several of the written rows have it, and they differ. Keep one of them, or name a sequence_column that decides"
        : "several of the written rows have it, and they differ but tie in the sequence_column \"%s\". Keep one of them, or give the later one a greater value"
            .formatted(sequence.name());
  }

  private Source.Role role(Entries entries, int row) {
    return check.sources().get(entries.source(row)).role();
  }

  private boolean isRow(Entries entries, int row) {
    return role(entries, row) == Source.Role.NEW_ROWS;
  }

  private void note(Positions positions, Entries entries, int row) {
    positions.add(check.sources().get(entries.source(row)).location(), entries.position(row));
  }
}
