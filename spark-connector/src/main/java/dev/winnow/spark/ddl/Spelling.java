package dev.winnow.spark.ddl;

import java.util.Collection;
import java.util.Locale;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Finds what a user may have meant by a name that is slightly wrong. */
public final class Spelling {
  private Spelling() {}

  /** The known name that differs only in case, separators and a slip or two; else null. */
  public static @Nullable String nearest(String typed, Collection<String> known) {
    String best = null;
    int least = Integer.MAX_VALUE;
    String wanted = letters(typed);
    for (String name : known) {
      String candidate = letters(name);
      int allowed = candidate.length() < 8 ? 1 : 2;
      int distance =
          UTF8String.fromString(wanted)
              .levenshteinDistance(UTF8String.fromString(candidate), allowed);
      if (distance >= 0 && distance < least) {
        best = name;
        least = distance;
      }
    }
    return best;
  }

  private static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
  }
}
