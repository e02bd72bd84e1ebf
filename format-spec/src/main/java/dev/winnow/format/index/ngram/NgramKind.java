package dev.winnow.format.index.ngram;

import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.Tokens;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.encoding.TextKind;
import java.util.Map;
import java.util.function.LongConsumer;

/** Keeps the runs of {@code n} characters of each zone, for searches by any substring. */
public record NgramKind(int n, int granularity) implements TextKind {
  public static final String NAME = "ngram";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Map<String, String> options() {
    return Map.of("n", Integer.toString(n), "granularity", Integer.toString(granularity));
  }

  /**
   * A gram's extent follows from its own bytes alone. So each gram of a pattern is one of any
   * string that holds the pattern, even if neither is well-formed UTF-8.
   */
  @Override
  public void split(byte[] data, int start, int end, LongConsumer hashes) {
    for (int first = start; first < end; first++) {
      if (!Tokens.isContinuation(data[first])) {
        int at = first;
        int characters = 0;
        for (; characters < n && at < end; characters++) {
          at += data[at] >= 0 ? 1 : Tokens.characterLength(data[at]);
        }
        if (characters == n && at <= end) {
          hashes.accept(KeyHash.of(data, first, at));
        }
      }
    }
  }

  @Override
  public void split(TextPattern pattern, LongConsumer hashes) {
    byte[] text = pattern.text().asBytes();
    split(text, 0, text.length, hashes);
  }
}
