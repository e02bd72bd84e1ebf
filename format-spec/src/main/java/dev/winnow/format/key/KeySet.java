package dev.winnow.format.key;

/** A hash table of keys, which gives the first row that holds each. Immutable. */
public final class KeySet {
  private final Keys keys;

  /** A row plus one, or 0 where a slot is free. */
  private final int[] slots;

  private final int distinctCount;

  public KeySet(Keys keys) {
    this.keys = keys;
    this.slots = new int[Integer.highestOneBit(keys.size() + keys.size() / 2 + 1) * 2];
    int count = 0;
    for (int row = 0; row < keys.size(); row++) {
      int slot = slotOf(keys, row);
      if (slots[slot] == 0) {
        slots[slot] = row + 1;
        count++;
      }
    }
    this.distinctCount = count;
  }

  public Keys keys() {
    return keys;
  }

  public boolean hasDuplicates() {
    return distinctCount < keys.size();
  }

  /** The first row here that has the key of a row there, or -1. */
  public int find(Keys other, int row) {
    return slots[slotOf(other, row)] - 1;
  }

  private int slotOf(Keys other, int row) {
    int mask = slots.length - 1;
    int slot = (int) other.hashes()[row] & mask;
    while (slots[slot] != 0 && !keys.isSame(slots[slot] - 1, other, row)) {
      slot = slot + 1 & mask;
    }
    return slot;
  }
}
