package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Writes a filter for people, close to SQL and with long lists cut short. */
public final class FilterText {
  private static final int MAX_LISTED = 8;

  private FilterText() {}

  public static String of(Filter filter) {
    if (filter instanceof Filter.In in) {
      return ofSet(in.term(), in.term().type(), in.values());
    }
    if (filter instanceof Filter.AnyElement any) {
      Type element = any.term().type().asListType().elementType();
      return "an element of " + ofSet(any.term(), element, any.values());
    }
    if (filter instanceof Filter.Match match) {
      String function =
          switch (match.pattern().place()) {
            case START -> "startswith";
            case END -> "endswith";
            case ANYWHERE -> "contains";
            case TOKENS -> "has_token";
          };
      return "%s%s(%s, %s)"
          .formatted(
              match.negated() ? "NOT " : "",
              function,
              match.term().name(),
              literal(match.term().type(), match.pattern().text()));
    }
    boolean isOr = filter instanceof Filter.Or;
    List<Filter> parts = filter instanceof Filter.Or any ? any.parts() : filter.conjuncts();
    if (parts.isEmpty()) {
      return isOr ? "false" : "true";
    }
    List<String> texts = parts.stream().limit(MAX_LISTED).map(FilterText::of).toList();
    return "(" + list(texts, parts.size(), isOr ? " OR " : " AND ") + ")";
  }

  private static String ofSet(Term term, Type type, ValueSet values) {
    String name = term.name();
    if (values.hasNoValue() || values.hasEveryValue()) {
      return name + (values.hasNull() ? " IS NULL" : " IS NOT NULL");
    }
    if (values.hasNull()) {
      return "(" + ofSet(term, type, values.withNull(false)) + " OR " + name + " IS NULL)";
    }
    if (type.typeId() == Type.TypeID.BOOLEAN && term instanceof Term.Expression) {
      return values.contains(Value.of(true)) ? name : "NOT " + name;
    }
    List<Value> members = values.points(MAX_LISTED);
    if (members != null) {
      return ofPoints(name, type, members, " = ", " IN ");
    }
    List<Value> others = values.otherValues().points(MAX_LISTED);
    if (others != null) {
      return ofPoints(name, type, others, " <> ", " NOT IN ");
    }
    List<String> ranges = new ArrayList<>();
    for (int i = 0; i < Math.min(MAX_LISTED, values.rangeCount()); i++) {
      ranges.add(ofRange(name, type, values.range(i)));
    }
    return ranges.size() == 1
        ? ranges.get(0)
        : "(" + list(ranges, values.rangeCount(), " OR ") + ")";
  }

  private static String ofPoints(
      String name, Type type, List<Value> points, String one, String many) {
    String literals = points.stream().map(v -> literal(type, v)).collect(Collectors.joining(", "));
    return points.size() == 1 ? name + one + literals : name + many + "(" + literals + ")";
  }

  private static String ofRange(String name, Type type, ValueSet.Range range) {
    Value start = range.start();
    Value end = range.end();
    if (end != null && end.equals(start.successor())) {
      return name + " = " + literal(type, start);
    }
    List<String> limits = new ArrayList<>();
    if (!start.equals(start.kind().least())) {
      limits.add(name + ofCut(type, start, " >= ", " > "));
    }
    if (end != null) {
      limits.add(name + ofCut(type, end, " < ", " <= "));
    }
    return String.join(" AND ", limits);
  }

  /** A cut lies between two values. The one with the shorter text is the one that was typed. */
  private static String ofCut(Type type, Value cut, String beforeValue, String afterValue) {
    Value previous;
    if (cut.kind() == ValueKind.LONG) {
      previous = Value.of(cut.asLong() - 1);
    } else if (cut.asBytes()[cut.asBytes().length - 1] == 0 && isSuccessor(type, cut)) {
      return afterValue
          + literal(type, Value.of(Arrays.copyOf(cut.asBytes(), cut.asBytes().length - 1)));
    } else {
      return beforeValue + literal(type, cut);
    }
    boolean isRounder =
        literal(type, previous).length() < literal(type, cut).length()
            || (previous.asLong() % 5 == 0 && !SortableDouble.holds(type));
    return isRounder ? afterValue + literal(type, previous) : beforeValue + literal(type, cut);
  }

  private static boolean isSuccessor(Type type, Value cut) {
    return type.typeId() != Type.TypeID.DECIMAL || cut.asBytes().length % 2 == 1;
  }

  private static String literal(Type type, Value value) {
    if (SortableDouble.holds(type)) {
      return Double.toString(SortableDouble.decode(value.asLong()));
    }
    return switch (type.typeId()) {
      case INTEGER -> value.toString();
      case BINARY, FIXED, UUID -> "X'" + value + "'";
      case BOOLEAN, LONG, DECIMAL -> IcebergValues.toJava(type, value).toString();
      default ->
          "'" + Transforms.identity().toHumanString(type, IcebergValues.toJava(type, value)) + "'";
    };
  }

  private static String list(List<String> first, int count, String separator) {
    String more = count > first.size() ? separator + (count - first.size()) + " more" : "";
    return String.join(separator, first) + more;
  }
}
