package dev.winnow.format.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class LayoutsTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "ts", Types.TimestampType.withZone()));

  private static final String STORED =
      """
      [{"distribution-key":[{"field-id":1,"type":"long"}],"bucket-count":8,\
      "clustering-key":[{"field-id":2,"type":"timestamptz","descending":true}],\
      "segment-key":[{"field-id":2,"type":"timestamptz"}],"granularity":1024}]""";

  @Test
  void theStoredFormIsFixed() {
    Term.Column time = Term.Column.of(SCHEMA, 2);
    Layout layout =
        new Layout(
            0,
            List.of(Term.Column.of(SCHEMA, 1)),
            8,
            List.of(new SortColumn(time, true)),
            List.of(time),
            1024);
    assertThat(Layouts.append(Map.of(), layout)).isEqualTo(STORED);
    assertThat(Layouts.parse(Map.of(Layouts.PROPERTY, STORED), SCHEMA)).containsExactly(layout);
  }

  @Test
  void anOldLayoutKeepsTheTypeThatItWasHashedWith() {
    Layout old =
        Layouts.parse(Map.of(Layouts.PROPERTY, STORED.replace("long", "int")), SCHEMA).get(0);
    assertThat(old.distributionKey().get(0).type()).isEqualTo(Types.IntegerType.get());
    assertThat(old.fits(SCHEMA)).isFalse();
    assertThat(old.redeclared(1, SCHEMA).fits(SCHEMA)).isTrue();
  }

  @Test
  void onlyWinnowsOwnFileNamesCarryALayout() {
    String name = "w3-b17-3f2c1a9e-5b7d-4c11-8e0a-6d2f4b8c9a01.parquet";
    DataFileName parsed = DataFileName.parse("s3a://bucket/t/data/p=1/" + name);
    assertThat(parsed)
        .extracting(DataFileName::layoutId, DataFileName::bucket, DataFileName::toString)
        .containsExactly(3, 17, name);
    assertThat(
            List.of(
                "00000-0-" + name,
                name + ".crc",
                name.replace("b17", "b017"),
                name + "/part-0.parquet"))
        .allMatch(other -> DataFileName.parse(other) == null);
  }
}
