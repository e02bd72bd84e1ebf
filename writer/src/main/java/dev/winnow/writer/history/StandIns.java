package dev.winnow.writer.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.Tokens;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RowSorter;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.SampledTerm;
import dev.winnow.writer.sample.Shares;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Fills shapes with constants from a sample, which then count as having the recorded shares. */
public final class StandIns {
  /** So many rows are tried for a pattern, and for an element. */
  private static final int TRIES = 24;

  private static final int PIECES = 256;
  private static final int HASH_RANGE = 1 << 20;

  private static final String UNKNOWN = "?";

  private final Sample sample;
  private final Shares shares;
  private final TermTexts texts;
  private final SplittableRandom random = new SplittableRandom(0);
  private final Map<Check, Filter.Leaf> leaves = new HashMap<>();

  public StandIns(Sample sample, Shares shares, TermTexts texts) {
    this.sample = sample;
    this.shares = shares;
    this.texts = texts;
  }

  /** Null if the table no longer has a column that the shape needs. */
  public @Nullable Demand demand(Shape shape) {
    Schema schema = sample.table().schema();
    Stream<Integer> tested = shape.filter().leaves().flatMap(leaf -> leaf.fields().stream());
    return Stream.concat(tested, shape.use().columns()).allMatch(id -> schema.findField(id) != null)
        ? new Demand(filter(shape.filter()), shape.columns(), shape.limit(), shape.use())
        : null;
  }

  /** A test of a column for so many of its values, as the keys of a join's small side make. */
  public Filter.Leaf keys(Term.Column column, int count) {
    double share = Math.min(1, count / sample.term(column).distinctInTable());
    return leaf(new Check(Check.Kind.IN, List.of(), List.of(column.fieldId()), null, count, share));
  }

  /** A test for the share of the rows with the greatest values of a column, or the least. */
  public Filter.Leaf end(Term.Column column, boolean isGreatest, double share) {
    Check.Kind kind = isGreatest ? Check.Kind.ABOVE : Check.Kind.BELOW;
    return leaf(new Check(kind, List.of(), List.of(column.fieldId()), null, 0, share));
  }

  /** Whether a leaf's constants came from here. */
  public boolean hasDrawn(Filter.Leaf leaf) {
    return leaves.containsValue(leaf);
  }

  /** Whether a term stands in for an expression that was not stored. */
  public static boolean isUnknown(Term term) {
    return term instanceof Term.Expression expression && expression.identity().startsWith(UNKNOWN);
  }

  private Filter filter(Check check) {
    if (!check.fields().isEmpty()) {
      return leaf(check);
    }
    // Filter.and would merge leaves, and so part them from their shares.
    List<Filter> parts = check.parts().stream().map(this::filter).toList();
    return check.kind() == Check.Kind.OR ? new Filter.Or(parts) : new Filter.And(parts);
  }

  private Filter.Leaf leaf(Check check) {
    return leaves.computeIfAbsent(
        check,
        unused -> {
          Term term =
              check.sql() == null
                  ? Term.Column.of(sample.table().schema(), check.fields().get(0))
                  : texts.parse(check.sql(), check.fields());
          Filter.Leaf drawn = term == null ? null : draw(check, term);
          Filter.Leaf leaf = drawn != null ? drawn : unknown(check);
          shares.assume(leaf, check.share());
          return leaf;
        });
  }

  private Filter.@Nullable Leaf draw(Check check, Term term) {
    SampledTerm values = sample.term(term);
    ValueKind kind = term.type().isPrimitiveType() ? ValueKind.of(term.type()) : ValueKind.LONG;
    boolean hasValues = values.distinct().size() > 0;
    return switch (check.kind()) {
      case NULL -> new Filter.In(term, ValueSet.onlyNull(kind));
      case NOT_NULL -> new Filter.In(term, ValueSet.notNull(kind));
      case IN ->
          hasValues ? new Filter.In(term, points(values, check.size(), check.share())) : null;
      case NOT_IN ->
          hasValues
              ? new Filter.In(term, points(values, 1, 1 - check.share()).otherValues())
              : null;
      case BETWEEN, BELOW, ABOVE -> hasValues ? new Filter.In(term, range(values, check)) : null;
      case START, END, ANYWHERE, TOKENS ->
          hasValues && kind == ValueKind.BYTES ? pattern(term, values, check) : null;
      case ELEMENT -> element(term, values, check);
      case AND, OR, OTHER -> null;
    };
  }

  /** Values that are each about as frequent as they must be to make up the share. */
  private ValueSet points(SampledTerm values, int count, double share) {
    double wanted = share * sample.size() / Math.max(1, count);
    int distinct = values.distinct().size();
    long[] byMiss = new long[distinct];
    Arrays.setAll(
        byMiss,
        code ->
            Math.round(4 * miss(values.rowsOf(code), wanted)) << Integer.SIZE
                | random.nextInt(Integer.MAX_VALUE));
    int[] order =
        RowSorter.order(
            List.of(new SortVector(new LongVector(distinct, null, byMiss), false)), distinct);
    List<Value> points =
        Arrays.stream(order).limit(Math.max(1, count)).mapToObj(values::value).toList();
    return ValueSet.of(points.get(0).kind(), points);
  }

  private static double miss(long rows, double wanted) {
    return Math.abs(Math.log(Math.max(1, rows) / Math.max(1, wanted)));
  }

  private ValueSet range(SampledTerm values, Check check) {
    int rows = values.rowsBefore(values.distinct().size());
    int width = (int) Math.min(rows - 1, check.share() * sample.size());
    if (check.kind() == Check.Kind.BELOW) {
      return ValueSet.atMost(values.value(values.codeAt(width)));
    } else if (check.kind() == Check.Kind.ABOVE) {
      return ValueSet.atLeast(values.value(values.codeAt(rows - 1 - width)));
    }
    int start = random.nextInt(rows - width);
    int low = values.codeAt(start);
    // One value alone would pass for an equality, which other indexes serve.
    int high =
        Math.min(values.distinct().size() - 1, Math.max(low + 1, values.codeAt(start + width)));
    return ValueSet.between(values.value(low), values.value(high));
  }

  private Filter.@Nullable Leaf pattern(Term term, SampledTerm values, Check check) {
    TextPattern.Place place = TextPattern.Place.valueOf(check.kind().name());
    BytesVector all = (BytesVector) values.distinct();
    // What is rare in a text is often what makes it longer than the rest.
    int longest = Arrays.stream(all.lengths(), 0, all.size()).max().orElse(0);
    int[] longOnes =
        IntStream.range(0, all.size()).filter(i -> all.lengths()[i] == longest).toArray();
    List<byte[]> pieces =
        IntStream.range(0, PIECES)
            .map(
                i ->
                    i % 2 == 0
                        ? random.nextInt(all.size())
                        : longOnes[random.nextInt(longOnes.length)])
            .mapToObj(code -> piece(values.value(code).asBytes(), place, check.size()))
            .toList();
    // People search for unusual words, and not for rare mixes of usual ones: those go first.
    Stream<byte[]> unusual = pieces.stream().sorted(byUsualBytes(all)).limit(TRIES / 2);
    return nearest(
        Stream.concat(unusual, pieces.stream().limit(TRIES / 2))
            .map(text -> new Filter.Match(term, new TextPattern(place, Value.of(text)), false)),
        check.share());
  }

  private static Comparator<byte[]> byUsualBytes(BytesVector texts) {
    long[] counts = new long[1 << Byte.SIZE];
    for (byte each : texts.data()) {
      counts[each & 0xff]++;
    }
    return Comparator.comparingDouble(
        text ->
            IntStream.range(0, text.length)
                .mapToDouble(at -> Math.log1p((double) counts[text[at] & 0xff]))
                .average()
                .orElse(Double.MAX_VALUE));
  }

  private byte[] piece(byte[] text, TextPattern.Place place, int wanted) {
    if (place == TextPattern.Place.TOKENS) {
      List<byte[]> tokens = new ArrayList<>();
      Tokens.split(
          text, 0, text.length, (from, to) -> tokens.add(Arrays.copyOfRange(text, from, to)));
      return tokens.isEmpty() ? text : tokens.get(random.nextInt(tokens.size()));
    }
    int length = Math.min(wanted, text.length);
    int last = text.length - length;
    int start =
        place == TextPattern.Place.ANYWHERE
            ? random.nextInt(last + 1)
            : place == TextPattern.Place.END ? last : 0;
    return Arrays.copyOfRange(text, start, start + length);
  }

  private Filter.@Nullable Leaf element(Term term, SampledTerm values, Check check) {
    if (!(values.values().vector() instanceof ListVector lists)
        || !term.type().isListType()
        || !term.type().asListType().elementType().isPrimitiveType()
        || lists.elements().size() == 0) {
      return null;
    }
    return nearest(
        random
            .ints(TRIES, 0, lists.elements().size())
            .mapToObj(at -> Stream.ofNullable(lists.elements().value(at)))
            .flatMap(value -> value)
            .map(value -> new Filter.AnyElement(term, ValueSet.of(value))),
        check.share());
  }

  private Filter.@Nullable Leaf nearest(Stream<Filter.Leaf> tried, double share) {
    Filter.Leaf best = null;
    double least = Double.MAX_VALUE;
    for (Filter.Leaf leaf : tried.toList()) {
      boolean[] passes = sample.term(leaf.term()).test(leaf);
      long rows = IntStream.range(0, passes.length).filter(row -> passes[row]).count();
      double miss = miss(rows, share * sample.size());
      best = miss < least ? leaf : best;
      least = Math.min(least, miss);
    }
    return best;
  }

  /** Some function of the columns that the share of the rows pass. No index can be put on it. */
  private Filter.Leaf unknown(Check check) {
    List<Term.Column> inputs =
        check.fields().stream().map(id -> Term.Column.of(sample.table().schema(), id)).toList();
    Term.Evaluator hash =
        columns -> {
          Vector first = columns.get(0);
          boolean isAtomic = inputs.get(0).type().isPrimitiveType();
          long[] hashes = new long[first.size()];
          Arrays.setAll(
              hashes,
              row ->
                  new SplittableRandom(isAtomic ? Objects.hashCode(first.value(row)) : row)
                      .nextInt(HASH_RANGE));
          return new LongVector(hashes.length, null, hashes);
        };
    Term term =
        new Term.Expression(UNKNOWN + check.fields(), UNKNOWN, inputs, Types.LongType.get(), hash);
    return new Filter.In(term, ValueSet.atMost(Value.of((long) (check.share() * HASH_RANGE))));
  }
}
