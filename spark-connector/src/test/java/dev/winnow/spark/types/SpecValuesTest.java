package dev.winnow.spark.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.value.BucketHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.vector.SparkValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The test values in SPEC.md hold for Winnow's code, and the hashes for Spark's too. */
class SpecValuesTest {
  private static final Pattern FORM =
      Pattern.compile("^\\| `(.+)` \\| `([0-9a-f]{16,})` \\|$", Pattern.MULTILINE);
  private static final Pattern HASH =
      Pattern.compile("^\\| `(.+)` \\| (-?\\d+) \\| (\\d+) \\|$", Pattern.MULTILINE);

  @Test
  void valuesHaveTheListedForms() throws IOException {
    assertThat(FORM.matcher(spec("Values and their order")).results().toList())
        .hasSize(9)
        .allSatisfy(
            line -> {
              Value value =
                  Objects.requireNonNull(
                      value(SharedSpark.sql("SELECT " + line.group(1)).get(0), 0));
              String form =
                  value.kind() == ValueKind.LONG
                      ? HexFormat.of().toHexDigits(value.asLong())
                      : HexFormat.of().formatHex(value.asBytes());
              assertThat(form).as(line.group(1)).isEqualTo(line.group(2));
            });
  }

  @Test
  void keysHaveTheListedHashesInSparkAndInWinnow() throws IOException {
    assertThat(HASH.matcher(spec("The bucket hash")).results().toList())
        .hasSizeGreaterThan(10)
        .allSatisfy(
            line -> {
              Row row = SharedSpark.sql("SELECT hash(%1$s), %1$s", line.group(1)).get(0);
              int hash = BucketHash.SEED;
              for (int i = 1; i < row.size(); i++) {
                hash =
                    BucketHash.mix(
                        hash,
                        SparkTypes.storedType(row.schema().apply(i).dataType()),
                        value(row, i));
              }
              assertThat(hash)
                  .as(line.group(1))
                  .isEqualTo(row.getInt(0))
                  .isEqualTo(Integer.parseInt(line.group(2)));
              assertThat(BucketHash.bucket(hash, 16)).isEqualTo(Integer.parseInt(line.group(3)));
            });
  }

  private static @Nullable Value value(Row row, int column) {
    return row.isNullAt(column)
        ? null
        : SparkValues.toValue(
            CatalystTypeConverters.convertToCatalyst(row.get(column)),
            row.schema().apply(column).dataType());
  }

  private static String spec(String section) throws IOException {
    Path file =
        Stream.of("format-spec/SPEC.md", "../format-spec/SPEC.md")
            .map(Path::of)
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    String rest = Files.readString(file).split("\n## " + section + "\n", 2)[1];
    return rest.substring(0, rest.indexOf("\n## "));
  }
}
