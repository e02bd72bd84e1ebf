package dev.winnow.benchmark;

import static org.apache.spark.sql.RowFactory.create;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AnswersTest {
  @Test
  void orderAndTheLastDigitsOfDoublesDoNotMatter() {
    assertThat(
            Answers.same(
                List.of(create("a", 0.1 + 0.2), create(null, 0.0)),
                List.of(create(null, 0.0), create("a", 0.3))))
        .isTrue();
  }

  @Test
  void anyOtherDifferenceDoes() {
    assertThat(Answers.same(List.of(create(0.3)), List.of(create(0.30001)))).isFalse();
    assertThat(Answers.same(List.of(create(1L)), List.of(create(1L), create(1L)))).isFalse();
    assertThat(Answers.same(List.of(create("a", null)), List.of(create("a", 0.0)))).isFalse();
  }
}
