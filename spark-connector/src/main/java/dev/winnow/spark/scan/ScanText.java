package dev.winnow.spark.scan;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.query.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What EXPLAIN says about a scan. */
public final class ScanText {
  private ScanText() {}

  /** What was pushed into the scan, and then each mechanism that skips rows for it. */
  public static List<String> lines(WinnowScan scan) {
    Query query = scan.query();
    List<String> lines = new ArrayList<>();
    add(lines, "Where", scan.conditions().describe());
    Aggregation aggregation = query.aggregation();
    if (aggregation != null) {
      add(lines, "Group By", join(aggregation.keys().stream().map(Term::name)));
      add(lines, "Aggregates", join(aggregation.calls().stream().map(ScanText::describe)));
    }
    if (!query.order().isEmpty()) {
      add(lines, "Top " + query.limit(), join(query.order().stream().map(ScanText::describe)));
    }
    for (Explained step : scan.plan().steps()) {
      String separator = step.step().indexName() == null ? ": " : " ";
      boolean isLimit = step.step().mechanism() == Step.Mechanism.LIMIT;
      lines.add(
          step.step().label()
              + separator
              + "["
              + (isLimit ? query.limit() : step.predicate())
              + "]");
    }
    add(lines, "Storage", Objects.requireNonNullElse(scan.plan().storageForm(), ""));
    return lines;
  }

  private static void add(List<String> lines, String label, String text) {
    if (!text.isEmpty()) {
      lines.add(label + ": [" + text + "]");
    }
  }

  private static String join(Stream<String> parts) {
    return parts.collect(Collectors.joining(", "));
  }

  private static String describe(Aggregation.Call call) {
    Term argument = call.argument();
    String function = call.function().name().toLowerCase(Locale.ROOT);
    return function + "(" + (argument == null ? "*" : argument.name()) + ")";
  }

  private static String describe(SortKey key) {
    return key.column().name()
        + (key.descending() ? " DESC" : " ASC")
        + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
  }
}
