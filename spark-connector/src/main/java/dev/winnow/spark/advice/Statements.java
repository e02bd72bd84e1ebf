package dev.winnow.spark.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.advice.SparkTermTexts;
import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.ddl.PropertyText;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.writer.advice.Advice;
import dev.winnow.writer.advice.IndexChoice;
import dev.winnow.writer.advice.Placement;
import dev.winnow.writer.history.Demand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionField;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.util.Utils;

/** Writes the advisor's changes to one table as SQL, with their reasons. */
final class Statements {
  private static final int MAX_NAME_LENGTH = 48;

  private final String tableName;
  private final TableVersion table;
  private final SparkTermTexts texts;
  private final Map<Demand, Set<Integer>> numbers;
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** Takes, for each demand that came from given texts, their numbers. */
  Statements(
      String tableName,
      TableVersion table,
      SparkTermTexts texts,
      Map<Demand, Set<Integer>> numbers) {
    this.numbers = numbers;
    this.tableName = tableName;
    this.table = table;
    this.texts = texts;
    IndexDefinition.of(table).forEach(index -> names.add(index.name()));
  }

  Stream<Recommendation> of(Advice advice) {
    Advice.Gain gain = advice.gain();
    Map<String, String> reasons = new LinkedHashMap<>();
    if (advice.change() instanceof Advice.Rewrite rewrite) {
      Advice.Gain loss = rewrite.loss();
      String effect = effect(gain) + (loss == null ? "" : " " + effect("But it slows", loss));
      addRewrite(rewrite.keys(), effect, reasons);
    } else if (advice.change() instanceof Advice.Create create) {
      reasons.put(
          create(create.index()),
          "%s, for about %s. %s"
              .formatted(
                  purpose(create.index()), Utils.bytesToString(create.bytes()), effect(gain)));
    } else if (advice.change() instanceof Advice.Materialize build) {
      String name = build.index().name();
      reasons.put(
          "ALTER TABLE %s MATERIALIZE INDEX%s"
              .formatted(tableName, name == null ? "" : " " + quoted(name)),
          "The index on %s is built for only %d%% of the rows. %s"
              .formatted(
                  build.index().terms().get(0).name(),
                  (int) (100 * build.index().coverage()),
                  effect(gain)));
    } else {
      String name = Objects.requireNonNull(((Advice.Drop) advice.change()).index().name());
      reasons.put(
          "DROP INDEX %s ON %s".formatted(quoted(name), tableName),
          "None of the %d scans gains from the index %s, and every write has to build it."
              .formatted(gain.allRuns(), name));
    }
    return reasons.entrySet().stream()
        .map(
            each ->
                new Recommendation(
                    each.getKey(), each.getValue(), gain.rowsBefore(), gain.rowsAfter()));
  }

  private void addRewrite(Placement keys, String effect, Map<String, String> reasons) {
    Placement present = Placement.of(table);
    Layout layout = keys.layout();
    Map<Property, String> values = PropertyText.keys(table.schema(), layout);
    List<Property> changed = new ArrayList<>();
    List<String> purposes = new ArrayList<>();
    if (!layout.clusteringKey().equals(present.layout().clusteringKey())) {
      changed.add(Property.CLUSTERING_KEY);
      purposes.add("the clustering key puts the rows that a filter wants into few granules");
    }
    if (!keys.hasBucketsOf(present)) {
      changed.addAll(List.of(Property.DISTRIBUTION_KEY, Property.BUCKET_COUNT));
      purposes.add("buckets spare joins and groups on their key a shuffle, and lookups most files");
    }
    if (!layout.segmentKey().equals(present.layout().segmentKey())) {
      changed.add(Property.SEGMENT_KEY);
      purposes.add("the segment key gives each file a range of its own");
    }
    if (!changed.isEmpty()) {
      reasons.put(
          changed.stream()
              .map(key -> "'%s' = %s".formatted(key, SqlText.string(values.getOrDefault(key, ""))))
              .collect(
                  Collectors.joining(
                      ", ", "ALTER TABLE " + tableName + " SET TBLPROPERTIES (", ")")),
          "A new layout: %s. %s".formatted(String.join("; ", purposes), effect));
    }
    if (!keys.spec().equals(present.spec())) {
      PartitionField field = keys.spec().fields().get(0);
      String column = texts.column(field.sourceId());
      reasons.put(
          "ALTER TABLE %s ADD PARTITION FIELD %s"
              .formatted(
                  tableName,
                  field.transform().isIdentity()
                      ? column
                      : field.transform() + "s(" + column + ")"),
          "Partitions let filters on %s skip whole files. %s A dynamic overwrite will then replace single partitions."
              .formatted(column, effect));
    }
    String catalog = Expressions.column(tableName).fieldNames()[0];
    reasons.put(
        "CALL %s.system.compact(table => %s)"
            .formatted(SqlText.name(catalog), SqlText.string(tableName)),
        (reasons.isEmpty() ? "Some files are not in the table's layout yet. " + effect + " " : "")
            + "A layout holds for new files only; this rewrites the others, once, and builds their indexes.");
  }

  private String create(IndexChoice index) {
    IndexKind kind = index.kind();
    String kindName = kind == null ? SortedOptions.KIND : kind.name();
    String terms = index.terms().stream().map(texts::sql).collect(Collectors.joining(", "));
    String include = index.include().stream().map(texts::column).collect(Collectors.joining(", "));
    return "CREATE INDEX %s ON %s USING %s (%s)%s%s"
        .formatted(
            unusedName(terms, kindName),
            tableName,
            kindName,
            terms,
            include.isEmpty() ? "" : " INCLUDE (" + include + ")",
            kind instanceof NgramKind grams ? " OPTIONS (n = " + grams.n() + ")" : "");
  }

  private String unusedName(String terms, String kind) {
    String words = terms.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    String stem = StringUtils.strip(StringUtils.left(words, MAX_NAME_LENGTH), "_");
    String base = StringUtils.stripStart(stem + "_" + StringUtils.substringBefore(kind, "_"), "_");
    String name = base;
    for (int number = 2; !names.add(name); number++) {
      name = base + "_" + number;
    }
    return quoted(name);
  }

  /** Words that the index statements would take for their own are quoted too. */
  private static String quoted(String name) {
    return name.matches("(?i)if|in|on") ? "`" + name + "`" : SqlText.name(name);
  }

  private static String purpose(IndexChoice index) {
    IndexKind kind = index.kind();
    if (kind == null) {
      return "A second order of the rows"
          + (index.include().isEmpty() ? "" : ", which answers without the table");
    }
    return switch (kind.name()) {
      case BitmapKind.NAME -> "Gives the exact rows of each value";
      case MinMaxKind.NAME -> "Skips granules by the bounds of the expression";
      case TokenKind.NAME -> "Skips the granules that lack a word";
      case NgramKind.NAME -> "Skips the granules that lack a part of the pattern";
      default -> "Skips the granules that lack a value";
    };
  }

  /** An index may only make up for what the new layout takes from a query. */
  private String effect(Advice.Gain gain) {
    boolean isWorse =
        gain.rowsAfter() + gain.shuffledAfter() > gain.rowsBefore() + gain.shuffledBefore();
    return effect(isWorse ? "Under the new layout it speeds up" : "It speeds up", gain);
  }

  private String effect(String verb, Advice.Gain gain) {
    Stream<Integer> tested =
        gain.queries().stream().flatMap(Demand::filterColumns).map(Term.Column::fieldId);
    String columns =
        Stream.concat(tested, gain.queries().stream().flatMap(demand -> demand.use().columns()))
            .distinct()
            .map(texts::column)
            .collect(Collectors.joining(", "));
    List<String> given =
        gain.queries().stream()
            .flatMap(demand -> numbers.getOrDefault(demand, Set.of()).stream())
            .distinct()
            .sorted()
            .map(Object::toString)
            .toList();
    String helped =
        given.isEmpty()
            ? gain.runs() + " of " + gain.allRuns() + " scans"
            : (given.size() == 1 ? "query " : "queries ") + String.join(", ", given);
    String shuffles =
        gain.shuffledAfter() < gain.shuffledBefore()
            ? String.format(
                Locale.ROOT,
                ", and shuffles %,d instead of %,d",
                gain.shuffledAfter(),
                gain.shuffledBefore())
            : "";
    return String.format(
        Locale.ROOT,
        "%s %s (on %s): a scan reads about %,d rows instead of %,d%s.",
        verb,
        helped,
        columns,
        gain.rowsAfter(),
        gain.rowsBefore(),
        shuffles);
  }
}
