package dev.winnow.benchmark;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A statement that changes a table, in which <code>{input}</code> stands for the rows of a query.
 *
 * @param input empty if the statement needs none
 * @param peers what does the same in the other engines
 */
record Change(String name, String input, String statement, String peers) {

  static Change of(String name, JsonNode change, long rows) {
    String statement = change.required("statement").asText();
    return new Change(
        name,
        change.path("input").asText().replace("{rows}", Long.toString(rows)),
        statement,
        change.path("peers").asText(statement));
  }

  static Change named(String name, Workload workload) {
    return workload.changes().stream()
        .filter(change -> change.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "For the workload %s, --changes takes %s, not %s"
                        .formatted(
                            workload.name(),
                            workload.changes().stream().map(Change::name).toList(),
                            name)));
  }
}
