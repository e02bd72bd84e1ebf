package dev.winnow.format.index.token;

import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.Tokens;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.encoding.TextKind;
import dev.winnow.format.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.LongConsumer;

/** Keeps the tokens of each zone, for searches by whole words. */
public record TokenKind(int granularity) implements TextKind {
  public static final String NAME = "token";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Map<String, String> options() {
    return Map.of("granularity", Integer.toString(granularity));
  }

  @Override
  public void split(byte[] data, int start, int end, LongConsumer hashes) {
    Tokens.split(data, start, end, (first, last) -> hashes.accept(KeyHash.of(data, first, last)));
  }

  /** A token at an open end of the pattern may be part of a longer one, and so tells nothing. */
  @Override
  public void split(TextPattern pattern, LongConsumer hashes) {
    byte[] text = pattern.text().asBytes();
    if (!Value.of(new String(text, StandardCharsets.UTF_8)).equals(pattern.text())) {
      // A stray byte that separates tokens here may be part of a letter in a row.
      return;
    }
    TextPattern.Place place = pattern.place();
    boolean isOpenBefore = place == TextPattern.Place.END || place == TextPattern.Place.ANYWHERE;
    boolean isOpenAfter = place == TextPattern.Place.START || place == TextPattern.Place.ANYWHERE;
    Tokens.split(
        text,
        0,
        text.length,
        (start, end) -> {
          if ((start > 0 || !isOpenBefore) && (end < text.length || !isOpenAfter)) {
            hashes.accept(KeyHash.of(text, start, end));
          }
        });
  }
}
