package dev.winnow.format.index;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The options of an index as the user gave them. A bad value or an unknown name is an error. */
final class IndexOptions {
  private final String kind;
  private final Map<String, String> unread = new TreeMap<>();
  private final List<String> known = new ArrayList<>();

  IndexOptions(String kind, Map<String, String> given) {
    this.kind = kind;
    given.forEach((name, value) -> unread.put(name.toLowerCase(Locale.ROOT), value.strip()));
  }

  int granularity() {
    return integer("granularity", 1, 1, Integer.MAX_VALUE);
  }

  int integer(String name, int standard, int least, int most) {
    String text = take(name);
    if (text == null) {
      return standard;
    }
    long value = text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
    if (value < least || value > most) {
      String range =
          most == Integer.MAX_VALUE ? "of " + least + " or more" : "from " + least + " to " + most;
      throw invalid(name, text, "a whole number " + range);
    }
    return (int) value;
  }

  /** A name with no value means true. */
  boolean flag(String name, boolean standard) {
    String text = take(name);
    if (text != null && !text.matches("(?i)true|false|")) {
      throw invalid(name, text, "true or false");
    }
    return text == null ? standard : !text.equalsIgnoreCase("false");
  }

  double probability(String name, double standard) {
    String text = take(name);
    if (text == null) {
      return standard;
    }
    double value = text.matches("\\d*\\.?\\d+([eE]-?\\d+)?") ? Double.parseDouble(text) : 0;
    if (value <= 0 || value >= 1) {
      throw invalid(name, text, "a number between 0 and 1, such as " + standard);
    }
    return value;
  }

  void requireAllRead() {
    if (!unread.isEmpty()) {
      throw new IllegalArgumentException(
          "%s has no option \"%s\"; %s"
              .formatted(
                  kind,
                  unread.keySet().iterator().next(),
                  known.isEmpty() ? "it takes none" : "it takes " + String.join(", ", known)));
    }
  }

  private @Nullable String take(String name) {
    known.add(name);
    return unread.remove(name);
  }

  private IllegalArgumentException invalid(String name, String text, String expected) {
    return new IllegalArgumentException(
        "%s of %s is \"%s\"; use %s".formatted(name, kind, text, expected));
  }
}
