package dev.winnow.spark;

import static dev.winnow.spark.SharedSpark.freshPath;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.winnow.spark.catalyst.parser.SqlTokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the blocks of a page that are fenced as {@code sql}, in order, on a warehouse of the page's
 * own. It has the namespace {@code winnow.db}, unless the page creates that itself.
 */
class DocsTest {
  private static final Pattern BLOCK =
      Pattern.compile("^ *```sql\\n(.*?)^ *```$", Pattern.MULTILINE | Pattern.DOTALL);
  private static final String CREATE_NAMESPACE = "CREATE NAMESPACE winnow.db";

  static List<Path> pages() throws IOException {
    Path module = Path.of("").toAbsolutePath();
    Path root = Files.exists(module.resolve("docs")) ? module : module.getParent();
    try (Stream<Path> docs = Files.list(root.resolve("docs"))) {
      return Stream.concat(Stream.of(root.resolve("README.md")), docs.sorted())
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyExampleRuns(Path page) throws IOException {
    List<String> statements = statements(page);
    SparkSession session = SharedSpark.spark().newSession();
    session.conf().set("spark.sql.catalog.winnow.warehouse", freshPath().toString());
    if (!statements.contains(CREATE_NAMESPACE)) {
      session.sql(CREATE_NAMESPACE);
    }
    for (String statement : statements) {
      assertThatCode(() -> session.sql(statement).collectAsList())
          .as(statement)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void theExamplesAreFound() throws IOException {
    assertThat(statements(pages().get(0))).hasSizeGreaterThan(3).startsWith(CREATE_NAMESPACE);
  }

  private static List<String> statements(Path page) throws IOException {
    List<String> statements = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(Files.readString(page)).results().toList()) {
      SqlTokens tokens = SqlTokens.of(block.group(1));
      do {
        statements.add(tokens.until(";").text());
      } while (tokens.accept(";"));
    }
    return statements;
  }
}
