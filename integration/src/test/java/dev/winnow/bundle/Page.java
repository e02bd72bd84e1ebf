package dev.winnow.bundle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the project. */
record Page(Path file, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  static Page read(String name) throws IOException {
    Path file = ROOT.resolve(name);
    return new Page(file, Files.readString(file));
  }

  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    for (String folder : List.of("", "docs", "examples", "format-spec")) {
      try (Stream<Path> files = Files.list(ROOT.resolve(folder))) {
        for (Path file : files.filter(each -> each.toString().endsWith(".md")).toList()) {
          pages.add(read(file.toString()));
        }
      }
    }
    return pages;
  }

  /** The contents of the fenced blocks in a language. */
  List<String> blocks(String language) {
    return find("(?ms)^```" + language + "$\\R(.*?)^```$");
  }

  /** The first group of each match. */
  List<String> find(String pattern) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }
}
