package dev.winnow.format.filter;

import dev.winnow.format.value.Value;
import java.io.Serializable;
import java.util.Arrays;

/** Bytes that a string holds at some place. */
public record TextPattern(Place place, Value text) implements Serializable {
  /** Where in the string the text must be. */
  public enum Place {
    START,
    END,
    ANYWHERE,
    /** Anywhere that does not cut a token in two. Empty text is nowhere. */
    TOKENS
  }

  public boolean matches(byte[] data, int start, int length) {
    byte[] wanted = text.asBytes();
    int last = start + length - wanted.length;
    if (last < start) {
      return false;
    }
    return switch (place) {
      case START -> isAt(data, start, wanted);
      case END -> isAt(data, last, wanted);
      case ANYWHERE -> find(data, start, last, wanted) >= 0;
      case TOKENS -> wanted.length > 0 && isAtTokenBorders(data, start, start + length, wanted);
    };
  }

  private static boolean isAtTokenBorders(byte[] data, int start, int end, byte[] wanted) {
    int last = end - wanted.length;
    for (int at = find(data, start, last, wanted); at >= 0; at = find(data, at + 1, last, wanted)) {
      if (!Tokens.isInside(data, start, end, at)
          && !Tokens.isInside(data, start, end, at + wanted.length)) {
        return true;
      }
    }
    return false;
  }

  /** The first offset from {@code first} to {@code last} at which the text starts, or -1. */
  private static int find(byte[] data, int first, int last, byte[] wanted) {
    if (wanted.length == 0) {
      return first;
    }
    byte head = wanted[0];
    int tailOffset = wanted.length - 1;
    byte tail = wanted[tailOffset];
    for (int at = first; at <= last; at++) {
      // Testing both ends at once leaves few false starts, and so few mispredicted branches.
      if (((data[at] ^ head) | (data[at + tailOffset] ^ tail)) == 0 && isAt(data, at, wanted)) {
        return at;
      }
    }
    return -1;
  }

  private static boolean isAt(byte[] data, int at, byte[] wanted) {
    return Arrays.equals(data, at, at + wanted.length, wanted, 0, wanted.length);
  }
}
