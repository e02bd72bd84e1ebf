package dev.winnow.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void meanRatioTakesTheBestPeerOfEachQuery() {
    StringWriter output = new StringWriter();
    new Report(new PrintWriter(output), List.of("winnow", "parquet", "delta"))
        .summary(
            "mean",
            List.of(
                Map.of("winnow", 1.0, "parquet", 2.0, "delta", 50.0),
                Map.of("winnow", 1.0, "parquet", 50.0, "delta", 8.0)),
            Report.Summary.GEOMETRIC_MEAN);

    assertThat(output.toString()).isEqualToIgnoringWhitespace("|mean|1.0|10.0|20.0|4.00x|");
  }
}
