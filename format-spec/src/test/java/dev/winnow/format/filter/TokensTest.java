package dev.winnow.format.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.value.Value;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensTest {
  @ParameterizedTest
  @CsvSource({
    "'disk error at 5', error, true",
    "'errors and error', error, true",
    "'terror errors', error, false",
    "'Error', error, false",
    "'from 10.0.0.1:80', 10.0.0.1, true",
    "'from 10.0.0.15', 10.0.0.1, false",
    "'from 110.0.0.1', 10.0.0.1, false",
    "'user_id', user, true",
    "'größe', gr, false",
    "'größe', e, false",
    "'ошибка: диск', диск, true",
    "'错误，数据库', 错误, true",
    "'错误，数据库', 数据, false",
    "'a𠀀', a, false",
    "'a😀', a, true",
    "'a-b', '-', true",
    "'a b', '', false"
  })
  void aNeedleMatchesOnlyAtTokenBorders(String text, String needle, boolean matches) {
    byte[] padded = ("x" + text + "x").getBytes(StandardCharsets.UTF_8);
    TextPattern pattern = new TextPattern(TextPattern.Place.TOKENS, Value.of(needle));
    assertThat(pattern.matches(padded, 1, padded.length - 2)).isEqualTo(matches);
  }
}
