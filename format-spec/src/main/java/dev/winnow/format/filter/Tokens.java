package dev.winnow.format.filter;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;

/**
 * Splits UTF-8 text into tokens: the longest runs of letters and digits, in any script. A byte that
 * is not part of a well-formed character separates tokens.
 */
public final class Tokens {
  /** Unicode 13's letters and digits. They are fixed, as stored indexes outlive a JDK's tables. */
  private static final BitSet CHARACTERS = loadCharacters();

  private static final int MAX_CHARACTER_BYTES = 4;
  private static final int[] LEAST_OF_LENGTH = {0, 0, 0x80, 0x800, 0x10000};

  /** Takes a token's offsets, the end being exclusive. */
  public interface Visitor {
    void visit(int start, int end);
  }

  private Tokens() {}

  public static void split(byte[] data, int start, int end, Visitor visitor) {
    for (int at = start; at < end; at++) {
      int first = at;
      for (int step = stepAt(data, at, end); step > 0; step = stepAt(data, at, end)) {
        at += step;
      }
      if (at > first) {
        visitor.visit(first, at);
      }
    }
  }

  /** Whether one token of the text has bytes on both sides of an offset. */
  static boolean isInside(byte[] data, int start, int end, int offset) {
    for (int back = 1; back <= MAX_CHARACTER_BYTES && offset - back >= start; back++) {
      int step = stepAt(data, offset - back, end);
      if (step > 0) {
        return step > back || (step == back && stepAt(data, offset, end) > 0);
      }
    }
    return false;
  }

  public static boolean isContinuation(byte value) {
    return (value & 0xc0) == 0x80;
  }

  /** The bytes of a character that starts with this byte; 1 if none does. */
  public static int characterLength(byte lead) {
    int ones = Integer.numberOfLeadingZeros(~(lead << 24));
    return ones >= 2 && ones <= MAX_CHARACTER_BYTES ? ones : 1;
  }

  /** The length of the letter or digit at an offset, or 0 if there is none. */
  private static int stepAt(byte[] data, int at, int end) {
    if (at == end) {
      return 0;
    }
    if (data[at] >= 0) {
      return CHARACTERS.get(data[at]) ? 1 : 0;
    }
    int length = characterLength(data[at]);
    if (length == 1 || length > end - at) {
      return 0;
    }
    int character = data[at] & 0x7f >> length;
    for (int i = 1; i < length; i++) {
      if (!isContinuation(data[at + i])) {
        return 0;
      }
      character = character << 6 | data[at + i] & 0x3f;
    }
    return character >= LEAST_OF_LENGTH[length] && CHARACTERS.get(character) ? length : 0;
  }

  private static BitSet loadCharacters() {
    BitSet characters = new BitSet();
    try (InputStream list = Tokens.class.getResourceAsStream("token-characters.txt")) {
      for (String range :
          new String(list.readAllBytes(), StandardCharsets.UTF_8).split("\\s+", 0)) {
        String[] ends = range.split("-", 2);
        characters.set(Integer.parseInt(ends[0], 16), Integer.parseInt(ends[1], 16) + 1);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return characters;
  }
}
