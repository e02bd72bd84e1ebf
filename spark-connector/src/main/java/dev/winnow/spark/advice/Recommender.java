package dev.winnow.spark.advice;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.advice.QueryTexts;
import dev.winnow.spark.catalyst.advice.SparkTermTexts;
import dev.winnow.spark.catalyst.filter.ExpressionText;
import dev.winnow.spark.history.QueryHistory;
import dev.winnow.spark.history.RecordedScan;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import dev.winnow.writer.advice.Advisor;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/** Advises on one table, from SQL texts or from its history. */
public final class Recommender {
  /** Of scans that differ only in their constants, so many stand for all. */
  private static final int SCANS_A_SHAPE = 3;

  private static final int QUOTED_CHARACTERS = 100;

  private final String tableName;
  private final TableVersion table;
  private final SparkTermTexts texts;
  private final Advisor advisor;

  /** The places among the given texts, from 1, of those that each demand stands for. */
  private final Map<Demand, Set<Integer>> numbers = new HashMap<>();

  public Recommender(String tableName, TableVersion table) {
    this.tableName = tableName;
    this.table = table;
    this.texts = new SparkTermTexts(table);
    this.advisor = new Advisor(table, texts);
  }

  /** The advice, and then a note for each text that was left out. */
  public List<Recommendation> forQueries(List<String> queries) {
    QueryTexts reader = new QueryTexts(tableName, table);
    List<Recommendation> notes = new ArrayList<>();
    List<Demand> demands = new ArrayList<>();
    for (int i = 0; i < queries.size(); i++) {
      List<String> statements = QueryTexts.statements(queries.get(i));
      if (statements.isEmpty()) {
        notes.add(skipped(i, queries.get(i), "it holds no statement"));
      }
      for (String statement : statements) {
        try {
          List<Demand> found = reader.demands(statement);
          demands.addAll(found);
          for (Demand demand : found) {
            numbers.computeIfAbsent(demand, unused -> new HashSet<>()).add(i + 1);
          }
          if (found.isEmpty()) {
            notes.add(skipped(i, statement, "it does not read " + tableName));
          }
        } catch (Exception | StackOverflowError e) {
          notes.add(skipped(i, statement, QueryTexts.fault(e)));
        }
      }
    }
    add(demands);
    return Stream.concat(advise(), notes.stream()).toList();
  }

  private static Recommendation skipped(int index, String text, String why) {
    String title = "Query " + (index + 1) + " was skipped";
    String quoted = StringUtils.abbreviate(StringUtils.normalizeSpace(text), QUOTED_CHARACTERS);
    return Recommendation.note(title, "%s (%s): %s".formatted(title, quoted, why));
  }

  public List<Recommendation> forHistory() {
    List<RecordedScan> scans = QueryHistory.scans(table);
    List<Runs> saved = QueryHistory.savedByOthers(table);
    if (scans.isEmpty() && saved.isEmpty()) {
      return List.of(
          Recommendation.note(
              "No query history",
              ("There is no query history for %s. Run its queries first, give them as queries =>"
                      + " array('SELECT ...'), or set the catalog option history to keep them"
                      + " across applications.")
                  .formatted(tableName)));
    }
    add(scans.stream().map(RecordedScan::demand).toList());
    saved.forEach(runs -> advisor.add(runs.shape(), (double) runs.count()));
    return advise().toList();
  }

  private void add(List<Demand> demands) {
    Function<Demand, Object> likeness =
        demand ->
            List.of(
                Shape.of(demand, ExpressionText::withoutConstants, leaf -> 0),
                demand.filter().leaves().map(leaf -> leaf.term().key()).toList());
    for (List<Demand> alike :
        demands.stream()
            .collect(Collectors.groupingBy(likeness, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      int count = Math.min(SCANS_A_SHAPE, alike.size());
      for (int i = 0; i < count; i++) {
        List<Demand> part = alike.subList(i * alike.size() / count, (i + 1) * alike.size() / count);
        advisor.add(part.get(0), part.size());
        numbers.put(
            part.get(0),
            part.stream()
                .flatMap(demand -> numbers.getOrDefault(demand, Set.of()).stream())
                .collect(Collectors.toSet()));
      }
    }
  }

  private Stream<Recommendation> advise() {
    int cores = SparkSession.active().sparkContext().defaultParallelism();
    Statements statements = new Statements(tableName, table, texts, numbers);
    return advisor.advise(cores, this::comparesBytes).stream().flatMap(statements::of);
  }

  private boolean comparesBytes(int fieldId) {
    return SparkValues.isOrdered(
        SparkTypes.toSpark(table.schema().findField(fieldId), table.metadata().properties()));
  }
}
