package dev.winnow.spark.whynot;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.ddl.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The statements that would let a filter prune. */
final class Remedies {
  private static final int MAX_POINTS = 100;
  private static final int USUAL_GRAM_LENGTH = 3;
  private static final int MAX_NAME_LENGTH = 40;

  /** An index of granules pays only if the matches leave most granules alone. */
  static final double FEW_GRANULES = 0.5;

  /** Up to this share, a sorted index finds rows faster than a scan even if it must fetch them. */
  private static final double FEW_ROWS = 0.005;

  /** No index repays its cost for a test that passes more than this share of the rows. */
  static final double MOST_ROWS = 0.5;

  private final TableVersion table;
  private final String catalog;
  private final String name;
  private final Query query;

  /** The name given to each proposed index, so that no two share one. */
  private final Map<String, String> proposed = new HashMap<>();

  /** The name begins with that of the catalog. */
  Remedies(TableVersion table, String catalog, String name, Query query) {
    this.table = table;
    this.catalog = catalog;
    this.name = name;
    this.query = query;
  }

  /** An index on the leaf's term, or an order by it; nothing if neither would help. */
  List<String> serving(Filter.Leaf leaf, TableFilter typed, Trials.Matches matches) {
    String term = typed.sqlOf().apply(leaf.term());
    if (term == null
        || matches.rows() > MOST_ROWS
        || (leaf instanceof Filter.Match match && match.negated())) {
      return List.of();
    }
    boolean isRare = matches.granules() <= FEW_GRANULES;
    boolean isList = leaf instanceof Filter.In in && in.values().points(MAX_POINTS) != null;
    boolean isPrefix =
        leaf instanceof Filter.Match match && match.pattern().place() == TextPattern.Place.START;
    if (leaf instanceof Filter.AnyElement) {
      return isRare && !isServed(leaf, "bloom_filter")
          ? index("bloom_filter", term, "")
          : List.of();
    } else if (!leaf.term().type().isPrimitiveType()) {
      return List.of();
    } else if (leaf instanceof Filter.Match match && isRare) {
      return isServed(leaf, "ngram") ? List.of() : textIndex(match, term);
    } else if (leaf instanceof Filter.Match && !isPrefix) {
      return List.of();
    } else if (leaf.term().type().typeId() == Type.TypeID.BOOLEAN) {
      return index("bitmap", term, "");
    } else if (isList && isRare && !leaf.envelope().hasNull() && !isServed(leaf, "bloom_filter")) {
      return index("bloom_filter", term, "");
    } else if (leaf.term() instanceof Term.Column column
        && table.layout().clusteringKey().isEmpty()) {
      return clusterBy(List.of(column));
    }
    return isList && !isRare
        ? index("bitmap", term, "")
        : index("sorted", term, matches.rows() <= FEW_ROWS ? "" : include(leaf.term()));
  }

  /** Whether an index of the kind has had its chance already. */
  private boolean isServed(Filter.Leaf leaf, String kind) {
    return TableIndexes.of(table).all().stream()
        .anyMatch(index -> index.kind().name().equals(kind) && index.serves(leaf));
  }

  private List<String> textIndex(Filter.Match match, String term) {
    TextPattern pattern = match.pattern();
    if (pattern.place() == TextPattern.Place.TOKENS) {
      return isServed(match, "token") ? List.of() : index("token", term, "");
    }
    int length = length(pattern);
    return length == 0
        ? List.of()
        : index("ngram", term, length < USUAL_GRAM_LENGTH ? " OPTIONS (n = " + length + ")" : "");
  }

  static int length(TextPattern pattern) {
    return UTF8String.fromBytes(pattern.text().asBytes()).numChars();
  }

  private String include(Term key) {
    List<String> columns =
        Stream.concat(
                query.resultInputs().stream(),
                query.filter().leaves().flatMap(leaf -> leaf.term().inputs().stream()))
            .filter(column -> !column.equals(key) && RowColumn.of(column) == null)
            .map(this::sql)
            .distinct()
            .toList();
    return columns.isEmpty() ? "" : " INCLUDE (" + String.join(", ", columns) + ")";
  }

  private List<String> index(String kind, String term, String clauses) {
    String definition = "USING %s (%s)%s".formatted(kind, term, clauses);
    String index = proposed.computeIfAbsent(definition, absent -> freeName(kind, term));
    return List.of(
        "CREATE INDEX IF NOT EXISTS %s ON %s %s".formatted(SqlText.name(index), name, definition));
  }

  private String freeName(String kind, String term) {
    String words = term.toLowerCase(Locale.ROOT).replaceAll("(?U)\\W+", "_");
    String stem = StringUtils.left(StringUtils.strip(words, "_"), MAX_NAME_LENGTH) + "_" + kind;
    List<IndexDefinition> taken = IndexDefinition.of(table);
    return Stream.iterate(1, number -> number + 1)
        .map(number -> number == 1 ? stem : stem + number)
        .filter(each -> taken.stream().noneMatch(index -> index.name().equalsIgnoreCase(each)))
        .filter(each -> !proposed.containsValue(each))
        .findFirst()
        .orElseThrow();
  }

  /** Of the index with this name, or of all if there is none. */
  List<String> materialize(@Nullable String index) {
    return List.of(
        "ALTER TABLE "
            + name
            + " MATERIALIZE INDEX"
            + (index == null ? "" : " " + SqlText.name(index)));
  }

  List<String> clusterBy(List<Term.Column> columns) {
    return List.of(
        "ALTER TABLE %s CLUSTER BY (%s)"
            .formatted(name, columns.stream().map(this::sql).collect(Collectors.joining(", "))),
        compact().get(0));
  }

  List<String> compact() {
    return List.of("CALL %s.system.compact(table => %s)".formatted(catalog, SqlText.string(name)));
  }

  private String sql(Term.Column column) {
    return SqlText.column(table.schema(), column.fieldId());
  }
}
