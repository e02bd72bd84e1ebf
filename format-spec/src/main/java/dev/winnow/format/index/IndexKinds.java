package dev.winnow.format.index;

import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.bloom.BloomKind;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.format.index.token.TokenKind;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The kinds that an index may be declared with, by name. */
public final class IndexKinds {
  private static final int MAX_GRAM_LENGTH = 64;

  /** A way to name a kind, with the options that its arguments in parentheses stand for. */
  private record Spelling(
      String name, List<String> arguments, Function<IndexOptions, IndexKind> maker) {}

  private static final List<Spelling> SPELLINGS =
      List.of(
          new Spelling(MinMaxKind.NAME, List.of(), given -> new MinMaxKind(given.granularity())),
          new Spelling(SetKind.NAME, List.of("max_size"), IndexKinds::set),
          new Spelling(BloomKind.NAME, List.of("fpp"), IndexKinds::bloom),
          new Spelling(TokenKind.NAME, List.of(), given -> new TokenKind(given.granularity())),
          new Spelling(
              "tokenbf_v1",
              List.of("bytes", "hashes", "seed"),
              given -> new TokenKind(sized(given).granularity())),
          new Spelling(NgramKind.NAME, List.of("n"), IndexKinds::ngram),
          new Spelling(
              "ngrambf_v1", List.of("n", "bytes", "hashes", "seed"), given -> ngram(sized(given))),
          new Spelling(BitmapKind.NAME, List.of(), given -> new BitmapKind()));

  private IndexKinds() {}

  /** The kind with these arguments and options, or an error that says what is wrong with them. */
  public static IndexKind of(String name, List<String> arguments, Map<String, String> options) {
    Spelling spelling = find(name);
    if (spelling == null) {
      throw new IllegalArgumentException(
          "\""
              + name
              + "\" is not a kind of index; use one of "
              + SPELLINGS.stream().map(Spelling::name).collect(Collectors.joining(", "))
              + ", "
              + SortedOptions.KIND);
    }
    if (arguments.size() > spelling.arguments().size()) {
      throw new IllegalArgumentException(
          "too many arguments; write %s(%s)"
              .formatted(spelling.name(), String.join(", ", spelling.arguments())));
    }
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    for (int i = 0; i < arguments.size(); i++) {
      if (all.put(spelling.arguments().get(i), arguments.get(i)) != null) {
        throw new IllegalArgumentException(
            spelling.arguments().get(i) + " is given twice; leave one out");
      }
    }
    IndexOptions given = new IndexOptions(spelling.name(), all);
    IndexKind kind = spelling.maker().apply(given);
    given.requireAllRead();
    return kind;
  }

  static boolean isKnown(String name) {
    return find(name) != null;
  }

  private static @Nullable Spelling find(String name) {
    return SPELLINGS.stream()
        .filter(each -> each.name().equalsIgnoreCase(name))
        .findAny()
        .orElse(null);
  }

  private static IndexKind set(IndexOptions given) {
    return new SetKind(given.integer("max_size", 100, 0, Integer.MAX_VALUE), given.granularity());
  }

  private static IndexKind bloom(IndexOptions given) {
    return new BloomKind(given.probability("fpp", 0.025), given.granularity());
  }

  private static IndexKind ngram(IndexOptions given) {
    return new NgramKind(given.integer("n", 3, 1, MAX_GRAM_LENGTH), given.granularity());
  }

  /** Checks the arguments that size a ClickHouse filter. Ours size themselves from the data. */
  private static IndexOptions sized(IndexOptions given) {
    given.integer("bytes", 1, 1, Integer.MAX_VALUE);
    given.integer("hashes", 1, 1, Integer.MAX_VALUE);
    given.integer("seed", 0, 0, Integer.MAX_VALUE);
    return given;
  }
}
