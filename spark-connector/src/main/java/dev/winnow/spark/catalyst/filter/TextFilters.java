package dev.winnow.spark.catalyst.filter;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.TextPattern.Place;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.LikeAllBase;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MultiLikeBase;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.NotLikeAll;
import org.apache.spark.sql.catalyst.expressions.NotLikeAny;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns searches in strings into tests of their bytes. */
final class TextFilters {
  /** What Java decodes invalid UTF-8 to before LIKE sees it, so it stands for other bytes too. */
  private static final char REPLACEMENT = 0xfffd;

  private final Terms terms;

  TextFilters(Terms terms) {
    this.terms = terms;
  }

  /** The filter of a search for a constant prefix, suffix or substring, or else null. */
  @Nullable Filter exact(Expression predicate, Wanted wanted) {
    Place place = placeOf(predicate);
    if (place == null
        || !(predicate.children().last() instanceof Literal constant)
        || !(constant.value() instanceof UTF8String text)) {
      return null;
    }
    TextPattern pattern = new TextPattern(place, Value.of(text.getBytes()));
    Filter.Match match = match(predicate.children().head(), pattern, !wanted.truth());
    if (match == null || !wanted.orNull()) {
      return match;
    }
    return Filter.or(List.of(match, Filter.in(match.term(), ValueSet.onlyNull(ValueKind.BYTES))));
  }

  /** Holds wherever the predicate is true. */
  Filter impliedBy(Expression predicate) {
    return Filter.and(pieces(predicate, false));
  }

  /** Holds only where the predicate is false. */
  Filter refuting(Expression predicate) {
    return Filter.or(pieces(predicate, true));
  }

  /** The single tests of LIKE ALL, LIKE ANY and their negations. */
  static List<Expression> likes(MultiLikeBase likes) {
    List<Expression> tests = new ArrayList<>();
    for (UTF8String pattern : asJava(likes.patterns())) {
      Like like = new Like(likes.child(), new Literal(pattern, likes.child().dataType()), '\\');
      tests.add(likes instanceof NotLikeAll || likes instanceof NotLikeAny ? new Not(like) : like);
    }
    return tests;
  }

  static boolean needsAll(MultiLikeBase likes) {
    return likes instanceof LikeAllBase;
  }

  private static @Nullable Place placeOf(Expression predicate) {
    if (predicate instanceof StartsWith) {
      return Place.START;
    } else if (predicate instanceof EndsWith) {
      return Place.END;
    } else if (HasToken.isCall(predicate)) {
      return Place.TOKENS;
    }
    return predicate instanceof Contains ? Place.ANYWHERE : null;
  }

  private List<Filter> pieces(Expression predicate, boolean negated) {
    List<Filter> matches = new ArrayList<>();
    if (predicate instanceof Like like
        && like.right() instanceof Literal constant
        && constant.value() instanceof UTF8String pattern) {
      for (TextPattern piece : pieces(pattern.toString(), like.escapeChar())) {
        Filter match = match(like.left(), piece, negated);
        if (match != null) {
          matches.add(match);
        }
      }
    }
    return matches;
  }

  /**
   * The runs of plain text in a LIKE pattern. None if it is malformed, which Spark then reports.
   */
  private static List<TextPattern> pieces(String pattern, char escape) {
    List<TextPattern> pieces = new ArrayList<>();
    StringBuilder run = new StringBuilder();
    Place place = Place.START;
    boolean isEscaped = false;
    for (char next : pattern.toCharArray()) {
      boolean isWildcard = next == '%' || next == '_';
      if (isEscaped && !isWildcard && next != escape) {
        return List.of();
      } else if (!isEscaped && next == escape) {
        isEscaped = true;
        continue;
      } else if (next == REPLACEMENT || (isWildcard && !isEscaped)) {
        addPiece(pieces, place, run);
        run.setLength(0);
        place = Place.ANYWHERE;
      } else {
        run.append(next);
      }
      isEscaped = false;
    }
    addPiece(pieces, place == Place.START ? Place.START : Place.END, run);
    return isEscaped ? List.of() : pieces;
  }

  private static void addPiece(List<TextPattern> pieces, Place place, StringBuilder run) {
    if (!run.isEmpty()) {
      pieces.add(new TextPattern(place, Value.of(run.toString())));
    }
  }

  private Filter.@Nullable Match match(Expression subject, TextPattern pattern, boolean negated) {
    // Tokens are compared as bytes under any collation.
    if (!SparkValues.isOrdered(subject.dataType()) && pattern.place() != Place.TOKENS) {
      return null;
    }
    CharPadding padding = CharPadding.of(subject);
    byte[] text = pattern.text().asBytes();
    boolean ignoresPadding =
        pattern.place() != Place.END && text.length > 0 && text[text.length - 1] != ' ';
    Term term = terms.of(padding != null && ignoresPadding ? padding.column() : subject);
    return term == null ? null : new Filter.Match(term, pattern, negated);
  }
}
