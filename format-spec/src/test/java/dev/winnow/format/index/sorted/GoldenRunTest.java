package dev.winnow.format.index.sorted;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the bytes that describe a run. */
class GoldenRunTest {
  private static final Storage STORAGE = new Storage(Configuration::new);
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(2_000_000_000, "_entry", Types.LongType.get()),
          Types.NestedField.optional(2, "k", Types.IntegerType.get()),
          Types.NestedField.optional(
              3, "tags", Types.ListType.ofOptional(4, Types.StringType.get())));
  private static final Run RUN =
      Run.of(
          SCHEMA,
          List.of(
              new Run.Source("/t/data/a.parquet", 300, false),
              new Run.Source("/t/data/b.parquet", 1, true)),
          List.of(
              DataFiles.builder(PartitionSpec.unpartitioned())
                  .withPath(
                      "/t/_winnow/sorted/data/w0-b0-3f2c1a9e-5b7d-4c11-8e0a-6d2f4b8c9a01.parquet")
                  .withFileSizeInBytes(2000)
                  .withRecordCount(300)
                  .build()));

  @TempDir private Path folder;

  @Test
  void storedDescriptionIsReadAndWrittenAlike() throws IOException {
    Path golden = folder.resolve("run.index");
    try (InputStream bytes = getClass().getResourceAsStream("/golden/run.index")) {
      Files.copy(bytes, golden);
    }
    Run read = Run.read(STORAGE, golden.toString());
    assertThat(read.types()).isEqualTo(Map.of(2_000_000_000, "long", 2, "int", 3, "", 4, "string"));
    assertThat(read.sources()).isEqualTo(RUN.sources());
    assertThat(read.parts()).extracting(DataFile::recordCount).containsExactly(300L);

    Path written = folder.resolve("again/run.index");
    RUN.write(STORAGE, written.toString());
    assertThat(written).hasSameBinaryContentAs(golden);
  }

  @Test
  void runHoldsWiderColumnsButNotOtherFields() {
    assertThat(RUN.holds(new Term.Column(Types.NestedField.optional(2, "k", Types.LongType.get()))))
        .isTrue();
    assertThat(
            RUN.holds(
                new Term.Column(
                    Types.NestedField.optional(2_000_000_000, "e", Types.IntegerType.get()))))
        .isFalse();
    assertThat(
            RUN.holds(
                new Term.Column(
                    Types.NestedField.optional(
                        3, "tags", Types.ListType.ofOptional(5, Types.StringType.get())))))
        .isFalse();
  }
}
