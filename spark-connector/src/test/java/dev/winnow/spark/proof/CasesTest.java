package dev.winnow.spark.proof;

import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.on;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.winnow.spark.Answer;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Tables and queries of the kinds that made other formats answer wrongly, under each layout. */
class CasesTest {
  record Case(
      String name,
      List<String> source,
      String columns,
      List<String> index,
      List<String> batches,
      List<String> queries,
      Map<String, String> conf) {

    List<String> indexed(Predicate<DataType> accepted) {
      StructType schema = StructType.fromDDL(columns);
      return index.stream()
          .filter(column -> accepted.test(schema.apply(column).dataType()))
          .map(column -> "`" + column + "`")
          .toList();
    }

    String load(String table, String definition) {
      sql("CREATE TABLE %s %s", table, definition);
      batches.forEach(batch -> sql("INSERT INTO %s %s", table, batch));
      return table;
    }
  }

  @TestFactory
  Stream<DynamicTest> everyLayoutGivesTheAnswersOfUnprunedParquet() throws IOException {
    Case[] cases =
        new ObjectMapper().readValue(getClass().getResourceAsStream("/cases.json"), Case[].class);
    return Arrays.stream(cases).flatMap(CasesTest::underEachLayout);
  }

  private static Stream<DynamicTest> underEachLayout(Case sample) {
    Map<String, String> settings = sample.conf() == null ? Map.of() : sample.conf();
    Map<String, Answer> expected = new HashMap<>();
    withSettings(
        settings,
        () -> {
          String reference =
              sample.load(freshSessionTable(), "(" + sample.columns() + ") USING parquet");
          sample.queries().forEach(query -> expected.put(query, answer(reference, query)));
        });
    return layouts(sample).entrySet().stream()
        .map(
            layout ->
                dynamicTest(
                    sample.name() + ", " + layout.getKey(),
                    () ->
                        withSettings(settings, () -> check(sample, layout.getValue(), expected))));
  }

  private static void check(Case sample, String definition, Map<String, Answer> expected) {
    String table = sample.load(freshTable(), definition);
    assertAll(
        sample.queries().stream()
            .map(query -> () -> answer(table, query).assertEqualTo(expected.get(query), query)));
  }

  private static Answer answer(String table, String query) {
    Answer answer = Answer.of(on(table, query));
    boolean ordered = query.matches("(?s).*ORDER BY [^)]*");
    return ordered ? answer : answer.sorted();
  }

  private static Map<String, String> layouts(Case sample) {
    Map<String, String> layouts = new LinkedHashMap<>();
    List<String> all = sample.indexed(type -> true);
    layouts.put("bitmap", withProperties(sample, property("bitmap_columns", all)));
    layouts.put(
        "clustered",
        withProperties(
            sample,
            property("clustering_key", all) + ", " + property("segment_key", all.subList(0, 1))));
    List<String> hashable = sample.indexed(CasesTest::canDistribute);
    if (!hashable.isEmpty()) {
      layouts.put(
          "bucketed",
          withProperties(
              sample,
              property("distribution_key", hashable.subList(0, 1)) + ", 'bucket_count' = '4'"));
    }
    for (String kind : List.of("minmax", "set", "bloom_filter")) {
      layouts.put(kind, withIndexes(sample, kind, all));
    }
    List<String> strings = sample.indexed(type -> type instanceof StringType);
    if (!strings.isEmpty()) {
      layouts.put("token", withIndexes(sample, "token", strings));
      layouts.put("ngram", withIndexes(sample, "ngram", strings));
    }
    return layouts;
  }

  private static boolean canDistribute(DataType type) {
    return type instanceof StringType string
        ? string.isUTF8BinaryCollation()
        : !List.of(DataTypes.FloatType, DataTypes.DoubleType).contains(type);
  }

  private static String property(String name, List<String> columns) {
    return "'%s' = '%s'".formatted(name, String.join(",", columns));
  }

  private static String withProperties(Case sample, String properties) {
    return "(%s) USING winnow TBLPROPERTIES (%s)".formatted(sample.columns(), properties);
  }

  /** Bitmaps and dictionaries are off, or they would answer before the index is asked. */
  private static String withIndexes(Case sample, String kind, List<String> columns) {
    String indexes =
        columns.stream()
            .map(column -> "INDEX i%d %s TYPE %s".formatted(columns.indexOf(column), column, kind))
            .collect(joining(", "));
    return ("(%s, %s) USING winnow"
            + " TBLPROPERTIES ('bitmap_columns' = '', 'dictionary_encoding_columns' = '')")
        .formatted(sample.columns(), indexes);
  }
}
