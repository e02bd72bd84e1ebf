package dev.winnow.reader.parquet;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The levels of the entries that a leaf last read, which give the shape of all above it. Loops use
 * sign bits for comparisons, because nulls and list lengths would mislead a branch.
 */
final class Levels {
  private final FileField leaf;
  private int[] repetitions = new int[0];
  private int[] definitions = new int[0];
  private int count;

  Levels(FileField leaf) {
    this.leaf = leaf;
  }

  void clear() {
    count = 0;
  }

  void append(PageLevels page, Picks entries) {
    int end = Math.addExact(count, entries.count());
    if (end > definitions.length) {
      repetitions = Arrays.copyOf(repetitions, Math.max(end, 2 * count));
      definitions = Arrays.copyOf(definitions, repetitions.length);
    }
    if (leaf.repetition() > 0) {
      copy(page.repetitions(), entries, repetitions);
    }
    if (page.isAllDefined()) {
      Arrays.fill(definitions, count, end, leaf.definition());
    } else {
      copy(page.definitions(), entries, definitions);
    }
    count = end;
  }

  /** Which of the {@code size} values of a group above the leaf are null. */
  boolean @Nullable [] nullsOf(FileField group, int size) {
    int repetition = group.repetition();
    int presence = group.presence();
    int definition = group.definition();
    if (!hasDefinitionIn(presence, definition)) {
      return null;
    }
    boolean[] nulls = new boolean[size + 1];
    int row = 0;
    for (int i = 0; i < count; i++) {
      nulls[row] = (definitions[i] - definition) >>> 31 != 0;
      row += ((repetitions[i] - repetition - 1) & (presence - 1 - definitions[i])) >>> 31;
    }
    nulls[size] = false;
    return nulls;
  }

  /** Where each of the {@code size} values of a list above the leaf starts and ends. */
  int[] offsetsOf(FileField list, int size) {
    int repetition = list.repetition();
    int presence = list.presence();
    int definition = list.definition();
    int[] offsets = new int[size + 1];
    int row = 0;
    int elements = 0;
    for (int i = 0; i < count; i++) {
      row += ((repetitions[i] - repetition - 1) & (presence - 1 - definitions[i])) >>> 31;
      elements += ((repetitions[i] - repetition - 2) & (definition - definitions[i])) >>> 31;
      offsets[row] = elements;
    }
    return offsets;
  }

  private boolean hasDefinitionIn(int from, int to) {
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= (definitions[i] - to) & (from - 1 - definitions[i]);
    }
    return signs < 0;
  }

  private void copy(int[] source, Picks entries, int[] target) {
    if (entries.isRange()) {
      System.arraycopy(source, entries.first(), target, count, entries.count());
      return;
    }
    for (int i = entries.from(); i < entries.to(); i++) {
      target[count + i - entries.from()] = source[entries.positions()[i] - entries.base()];
    }
  }
}
