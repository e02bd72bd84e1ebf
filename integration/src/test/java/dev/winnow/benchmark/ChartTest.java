package dev.winnow.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class ChartTest {
  @TempDir Path folder;

  @Test
  void marksLieAtTheirTimesOnTheAxisAndLossesAreShown() throws Exception {
    Map<Query, Map<String, Double>> medians = new LinkedHashMap<>();
    medians.put(new Query("scan", "", true), Map.of("winnow", 100.0, "a", 50.0, "b", 80.0));
    medians.put(new Query("lookup", "", false), Map.of("winnow", 10.0, "a", 1000.0, "b", 45.0));
    Document chart = draw(List.of("winnow", "a", "b"), medians);

    assertThat(elements(chart, "text"))
        .extracting(Element::getTextContent)
        .containsSubsequence("10 ms", "100 ms", "1 s")
        .containsSubsequence("lookup", "4.5x faster", "scan", "2.0x slower");
    assertThat(elements(chart, "path"))
        .extracting(mark -> mark.getAttribute("transform"))
        .contains(
            place(chart, "10 ms", "lookup"),
            place(chart, "1 s", "lookup"),
            place(chart, "100 ms", "scan"))
        .doesNotContain(place(chart, "100 ms", "lookup"));
  }

  @Test
  void namesStayTextAndOneEngineHasNoRatio() throws Exception {
    Document chart =
        draw(List.of("winnow"), Map.of(new Query("a<b & 5%d", "", false), Map.of("winnow", 0.1)));

    assertThat(elements(chart, "text"))
        .extracting(Element::getTextContent)
        .contains("a<b & 5%d", "<mine>, 2,000 rows", "0.1 ms", "1 ms")
        .noneMatch(text -> text.matches(".*x (faster|slower)"));
  }

  private Document draw(List<String> engines, Map<Query, Map<String, Double>> medians)
      throws Exception {
    Path file = folder.resolve("chart.svg");
    new Chart("<mine>", 2000, engines, medians).write(file);
    return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
  }

  /** Where a mark is if it is above a tick's label and beside a query's. */
  private static String place(Document chart, String tick, String query) {
    int baseline = Integer.parseInt(label(chart, query).getAttribute("y"));
    return "translate(%s %d)".formatted(label(chart, tick).getAttribute("x"), baseline - 4);
  }

  private static Element label(Document chart, String words) {
    return elements(chart, "text").stream()
        .filter(text -> text.getTextContent().equals(words))
        .findAny()
        .orElseThrow();
  }

  private static List<Element> elements(Document chart, String tag) {
    NodeList nodes = chart.getElementsByTagName(tag);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
  }
}
