package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the manual's code, version numbers and links true. */
class ManualIT {
  /** The examples run in other tests, so what is cut from them runs too. */
  @ParameterizedTest
  @ValueSource(strings = {"java", "python"})
  void everySnippetIsCutFromAnExample(String language) throws IOException {
    List<String> examples = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Page.ROOT.resolve("examples/src/main/" + language))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        examples.add(unindented(Files.readString(file)));
      }
    }
    int snippets = 0;
    for (Page page : Page.all()) {
      for (String block : page.blocks(language)) {
        snippets++;
        assertThat(examples.stream().anyMatch(example -> example.contains(unindented(block))))
            .withFailMessage("%s has lines that are in no example:%n%s", page, block)
            .isTrue();
      }
    }
    assertThat(snippets).isPositive();
  }

  @Test
  void everyCommandNamesTheVersionThatWasBuilt() throws IOException {
    List<String> versions = new ArrayList<>();
    for (Page page : Page.all()) {
      versions.addAll(page.find("winnow-spark[:-](\\d[\\d.]*(-SNAPSHOT)?)"));
    }
    assertThat(versions).containsOnly(Bundle.version());
  }

  @ParameterizedTest
  @MethodSource("dev.winnow.bundle.Page#all")
  void everyLinkLeadsToAFileAndItsHeading(Page page) throws IOException {
    for (String link : page.find("\\]\\((?!https?:)([\\w./#-]+)\\)")) {
      String[] parts = link.split("#");
      Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
      assertThat(target).as("%s in %s", link, page).exists();
      if (parts.length > 1) {
        assertThat(Page.read(target.toString()).find("(?m)^#+ (.*)"))
            .as("%s in %s", link, page)
            .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
            .map(title -> title.replace(' ', '-'))
            .contains(parts[1]);
      }
    }
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(Collectors.joining("\n", "\n", "\n"));
  }
}
