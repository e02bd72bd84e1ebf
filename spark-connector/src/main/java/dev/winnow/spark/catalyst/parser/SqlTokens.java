package dev.winnow.spark.catalyst.parser;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.internal.SQLConf;

/** A cursor over a piece of SQL as Spark's own lexer cuts it, without comments and spaces. */
public final class SqlTokens {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\w]+");

  /** A token's text, and where it starts in the SQL. */
  private record Piece(String text, int start) {
    int end() {
      return start + text.length();
    }
  }

  private final String sql;
  private final List<Piece> pieces;
  private int next;

  private SqlTokens(String sql, List<Piece> pieces) {
    this.sql = sql;
    this.pieces = pieces;
  }

  public static SqlTokens of(String sql) {
    // The lexer knows only upper case. Mapping by code point keeps every position.
    int[] upper = sql.codePoints().map(Character::toUpperCase).toArray();
    SqlBaseLexer lexer =
        new SqlBaseLexer(CharStreams.fromString(new String(upper, 0, upper.length)));
    lexer.removeErrorListeners();
    List<Piece> pieces = new ArrayList<>();
    int start = 0;
    for (Token token : lexer.getAllTokens()) {
      int end = sql.offsetByCodePoints(start, token.getStopIndex() + 1 - token.getStartIndex());
      if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        pieces.add(new Piece(sql.substring(start, end), start));
      }
      start = end;
    }
    while (!pieces.isEmpty() && pieces.get(pieces.size() - 1).text().equals(";")) {
      pieces.remove(pieces.size() - 1);
    }
    return new SqlTokens(sql, pieces);
  }

  /** A cursor of its own over what is left. */
  public SqlTokens copy() {
    return new SqlTokens(sql, pieces.subList(next, pieces.size()));
  }

  public boolean atEnd() {
    return next == pieces.size();
  }

  /** Whether these words or signs, in any letter case, come next. */
  public boolean sees(String... words) {
    return next + words.length <= pieces.size()
        && IntStream.range(0, words.length)
            .allMatch(i -> pieces.get(next + i).text().equalsIgnoreCase(words[i]));
  }

  /** Moves past the words if they come next. */
  public boolean accept(String... words) {
    boolean found = sees(words);
    next += found ? words.length : 0;
    return found;
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw expected(String.join(" ", words));
    }
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw expected("the end of the statement");
    }
  }

  public boolean seesName() {
    return !atEnd()
        && (isQuoted(pieces.get(next).text()) || WORD.matcher(pieces.get(next).text()).matches());
  }

  /** One identifier, without its quotes. */
  public String name() {
    if (!seesName()) {
      throw expected("a name");
    }
    String text = pieces.get(next++).text();
    String quote = text.substring(0, 1);
    return isQuoted(text)
        ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
        : text;
  }

  /** The parts of a dotted name; empty, with the cursor unmoved, if none comes next. */
  public List<String> dottedName() {
    int start = next;
    List<String> parts = new ArrayList<>();
    do {
      if (!seesName()) {
        next = start;
        return List.of();
      }
      parts.add(name());
    } while (accept("."));
    return parts;
  }

  /** The comma-separated items between the parentheses that come next. */
  public List<SqlTokens> list() {
    expect("(");
    List<SqlTokens> items = new ArrayList<>();
    if (!accept(")")) {
      do {
        items.add(until(",", ")"));
      } while (accept(","));
      expect(")");
    }
    return items;
  }

  /** Takes everything before the first of the words that is outside brackets, or to the end. */
  public SqlTokens until(String... words) {
    int start = next;
    while (!atEnd() && Arrays.stream(words).noneMatch(this::sees)) {
      skip();
    }
    return new SqlTokens(sql, pieces.subList(start, next));
  }

  /** Moves past one token or, at an opening bracket, past all up to its partner. */
  public void skip() {
    int depth = 0;
    do {
      depth += sees("(") || sees("[") ? 1 : sees(")") || sees("]") ? -1 : 0;
      next++;
    } while (depth > 0 && !atEnd());
  }

  /** What is left, as it was typed. */
  public String text() {
    return atEnd() ? "" : sql.substring(offset(), pieces.get(pieces.size() - 1).end());
  }

  /** The whole text that was cut into tokens. */
  String sql() {
    return sql;
  }

  /** Where the next token starts in the SQL, or else where the last one ends. */
  int offset() {
    return !atEnd() ? pieces.get(next).start() : pieces.isEmpty() ? 0 : pieces.get(next - 1).end();
  }

  public IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "Syntax error: expected %s %s in: %s"
            .formatted(
                what,
                atEnd() ? "at the end" : "before '" + pieces.get(next).text() + "'",
                sql.strip()));
  }

  private static boolean isQuoted(String text) {
    return text.length() > 1
        && (text.startsWith("`")
            || (text.startsWith("\"") && SQLConf.get().doubleQuotedIdentifiers()));
  }
}
