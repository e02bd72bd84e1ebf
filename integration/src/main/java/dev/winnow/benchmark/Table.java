package dev.winnow.benchmark;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** A workload's table: how its rows are made, and the layout that every engine is tuned to. */
record Table(
    String name,
    String columns,
    String generate,
    long rows,
    int batches,
    Map<String, String> layout) {
  static final String BLOOM_COLUMNS = "bloom_columns";
  static final String TEXT_COLUMNS = "text_columns";
  private static final String PRIMARY_KEY = "primary_key";
  private static final String DEFAULT_BUCKETS = "16";

  /** The entries of a layout property, such as {@code ts:desc}. */
  private Stream<String> entries(String property) {
    boolean followsKey = property.equals("distribution_key") || property.equals("clustering_key");
    String fallback = followsKey ? layout.getOrDefault(PRIMARY_KEY, "") : "";
    return Arrays.stream(layout.getOrDefault(property, fallback).split(","))
        .map(String::strip)
        .filter(entry -> !entry.isEmpty());
  }

  List<String> columnsOf(String property) {
    return entries(property).map(entry -> entry.split(":", -1)[0]).toList();
  }

  /** Such a table is meant to be changed, so the peers turn their deletion vectors on. */
  boolean hasPrimaryKey() {
    return layout.containsKey(PRIMARY_KEY);
  }

  /** With nothing but its primary key, if it has one. */
  Table withoutLayout() {
    Map<String, String> kept = new TreeMap<>(layout);
    kept.keySet().retainAll(Set.of(PRIMARY_KEY, "on_conflict", "sequence_column"));
    return new Table(name, columns, generate, rows, batches, kept);
  }

  List<String> distributionKey() {
    return columnsOf("distribution_key");
  }

  int buckets() {
    return Integer.parseInt(layout.getOrDefault("bucket_count", DEFAULT_BUCKETS));
  }

  /** The clustering key as the items of an ORDER BY. */
  List<String> order() {
    return entries("clustering_key").map(entry -> entry.replace(':', ' ')).toList();
  }

  Column[] orderColumns() {
    return entries("clustering_key")
        .map(e -> e.split(":", -1))
        .map(e -> e.length > 1 && e[1].equals("desc") ? functions.desc(e[0]) : functions.asc(e[0]))
        .toArray(Column[]::new);
  }

  /** The peers have no bitmaps, so bloom filters stand in for them too. */
  List<String> peerBloomColumns() {
    return Stream.of(PRIMARY_KEY, BLOOM_COLUMNS, "bitmap_columns")
        .flatMap(p -> columnsOf(p).stream())
        .toList();
  }
}
