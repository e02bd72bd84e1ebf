package dev.winnow.examples;

import dev.winnow.api.Condition;
import dev.winnow.api.Row;
import dev.winnow.api.TableReader;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads a table with no Spark. Its arguments are the folder of a table with the columns id, name
 * and country, whose primary key is id, and then an id.
 */
public final class ReadUsers {
  private ReadUsers() {}

  public static void main(String[] arguments) {
    if (arguments.length != 2) {
      System.err.println("Usage: ReadUsers <table folder> <id>");
      System.exit(2);
    }
    String folder = arguments[0];
    long id = Long.parseLong(arguments[1]);

    TableReader users = TableReader.open(folder);

    Optional<Row> user = users.get(id);
    System.out.println(
        user.map(row -> "User " + id + " is " + row.get("name")).orElse("No user " + id));

    Condition early = Condition.equal("country", "NZ").and(Condition.lessThan("id", 10));
    try (Stream<Row> rows = users.select("id", "name").scan(early)) {
      rows.forEach(System.out::println);
    }
  }
}
