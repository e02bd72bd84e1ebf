package dev.winnow.format.index.kind;

import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The values of one term in all rows of a file. Its indexes share one dictionary encoding. */
public final class TermValues {
  private final Type type;
  private final Vector vector;
  private final RoaringBitmap undecided;
  private @Nullable DictionaryVector coded;

  private TermValues(Type type, Vector vector, RoaringBitmap undecided) {
    this.type = type;
    this.undecided = undecided;
    if (vector instanceof DictionaryVector given) {
      coded = isCanonical(given) ? given : Dictionaries.encode(given);
      this.vector = coded != null ? coded : given.flatten();
    } else {
      this.vector = vector;
    }
  }

  /**
   * The term's values, from those of its inputs. An expression that fails is tried again on each
   * granule, and the rows of those where it still fails stay undecided.
   */
  public static TermValues of(Term term, List<Vector> inputs, int granuleRows) {
    RoaringBitmap undecided = new RoaringBitmap();
    if (!(term instanceof Term.Expression expression)) {
      return new TermValues(term.type(), inputs.get(0), undecided);
    }
    Vector whole =
        inputs.size() == 1
                && inputs.get(0) instanceof DictionaryVector input
                && expression.type().isPrimitiveType()
            ? evaluateDistinct(expression, input)
            : evaluate(expression, inputs);
    if (whole != null) {
      return new TermValues(term.type(), whole, undecided);
    }
    Zones granules = new Zones(inputs.get(0).size(), granuleRows);
    VectorBuilder values = VectorBuilder.of(term.type());
    for (int granule = 0; granule < granules.count(); granule++) {
      int[] rows = IntStream.range(granules.start(granule), granules.end(granule)).toArray();
      Vector piece =
          evaluate(
              expression,
              inputs.stream().map(all -> all.take(rows, rows.length).flatten()).toList());
      for (int i = 0; i < rows.length; i++) {
        if (piece == null) {
          values.appendNull();
          undecided.add(rows[i]);
        } else {
          values.appendRow(piece, i);
        }
      }
    }
    return new TermValues(term.type(), values.build(), undecided);
  }

  /** Computes the expression once for each value of a dictionary, and for null if it occurs. */
  private static @Nullable Vector evaluateDistinct(
      Term.Expression expression, DictionaryVector input) {
    int nullCode = input.dictionary().size();
    int[] codes = new int[input.size()];
    Arrays.setAll(codes, row -> input.isNull(row) ? nullCode : input.codes()[row]);
    VectorBuilder distinct = VectorBuilder.of(expression.inputs().get(0).type());
    IntStream.range(0, nullCode).forEach(code -> distinct.appendRow(input.dictionary(), code));
    if (input.nulls() != null) {
      distinct.appendNull();
    }
    Vector results = evaluate(expression, List.of(distinct.build()));
    if (results == null) {
      return null;
    }
    return Objects.requireNonNullElse(Dictionaries.encode(results), results)
        .take(codes, codes.length);
  }

  private static @Nullable Vector evaluate(Term.Expression expression, List<Vector> inputs) {
    try {
      return expression.evaluator().evaluate(inputs);
    } catch (Exception e) {
      return null;
    }
  }

  /** Whether the dictionary ascends and each of its values is in some row. */
  private static boolean isCanonical(DictionaryVector given) {
    Vector dictionary = given.dictionary();
    boolean[] used = new boolean[dictionary.size()];
    for (int row = 0; row < given.size(); row++) {
      if (!given.isNull(row)) {
        used[given.codes()[row]] = true;
      }
    }
    for (int code = 0; code < used.length; code++) {
      if (!used[code] || (code > 0 && !ascendsAt(dictionary, code))) {
        return false;
      }
    }
    return true;
  }

  private static boolean ascendsAt(Vector values, int row) {
    return values instanceof LongVector longs
        ? longs.values()[row - 1] < longs.values()[row]
        : ((BytesVector) values).compare(row - 1, (BytesVector) values, row) < 0;
  }

  public Type type() {
    return type;
  }

  /** A value for each row. If it has a dictionary, that is {@link #distinct()}. */
  public Vector vector() {
    return vector;
  }

  /** The rows on which the expression failed. */
  public RoaringBitmap undecided() {
    return undecided;
  }

  public boolean hasNull() {
    return vector.nulls() != null && IntStream.range(0, vector.size()).anyMatch(vector::isNull);
  }

  /** Whether no more than this many values are distinct. It stops early if more are. */
  public boolean hasAtMost(int distinctCount) {
    if (coded == null && !Dictionaries.looksUnique(vector)) {
      coded = Dictionaries.encode(vector, distinctCount);
    }
    return coded != null
        ? coded.dictionary().size() <= distinctCount
        : IntStream.range(0, vector.size()).allMatch(vector::isNull);
  }

  /** The distinct values other than null, in ascending order. */
  public Vector distinct() {
    if (coded == null) {
      coded = Dictionaries.encode(vector);
    }
    return coded != null ? coded.dictionary() : VectorBuilder.of(type).build();
  }

  /** Each row's position in {@link #distinct()}; for a null row, the one after the last. */
  public int[] codes() {
    int nullCode = distinct().size();
    int[] known = coded != null ? coded.codes() : new int[vector.size()];
    if (vector.nulls() == null) {
      return known;
    }
    int[] codes = new int[vector.size()];
    Arrays.setAll(codes, row -> vector.isNull(row) ? nullCode : known[row]);
    return codes;
  }
}
