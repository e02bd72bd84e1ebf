package dev.winnow.writer.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShapeFolderTest {
  private static final String TABLE = UUID.randomUUID().toString();

  @TempDir Path root;

  private ShapeFolder folder() {
    return new ShapeFolder(Storage.withSettings(Map.of()), root.toString());
  }

  private static Runs runs(int field, long count) {
    Check check = new Check(Check.Kind.IN, List.of(), List.of(field), null, 1, 0.25);
    return new Runs(
        new Shape(check, List.of(1), 0, ScanUse.NONE), count, System.currentTimeMillis(), 0, 0, 0);
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(root.resolve(TABLE))) {
      return files.toList();
    }
  }

  @Test
  void writersAtOnceCountEachRunOnceInFewFiles() throws IOException {
    Runnable writer =
        () -> IntStream.range(0, 25).forEach(i -> folder().add(TABLE, List.of(runs(1, 1))));
    Stream.generate(() -> CompletableFuture.runAsync(writer, task -> new Thread(task).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(folder().read(TABLE)).singleElement().extracting(Runs::count).isEqualTo(100L);
    assertThat(files()).hasSizeLessThan(25);
  }

  @Test
  void theNumberOfShapesIsBoundedAndFrequentOnesStay() {
    folder().add(TABLE, List.of(runs(1, 50)));
    folder().add(TABLE, IntStream.range(2, 600).mapToObj(field -> runs(field, 1)).toList());
    assertThat(folder().read(TABLE))
        .hasSize(Runs.MAX_SHAPES)
        .first()
        .extracting(Runs::count)
        .isEqualTo(50L);
  }

  @Test
  void aDamagedFileIsSkippedAndOtherFilesAreLeftAlone() throws IOException {
    folder().add(TABLE, List.of(runs(1, 1)));
    Path damaged = files().get(0);
    byte[] bytes = Files.readAllBytes(damaged);
    bytes[bytes.length / 2] ^= 1;
    Files.write(damaged, bytes);
    Path foreign = Files.writeString(root.resolve(TABLE).resolve("notes.txt"), "mine");
    IntStream.range(0, 20).forEach(i -> folder().add(TABLE, List.of(runs(2, 1))));
    assertThat(folder().read(TABLE)).singleElement().extracting(Runs::count).isEqualTo(20L);
    assertThat(files()).contains(foreign).doesNotContain(damaged);
  }

  @Test
  void theFolderOfATableThatNobodyQueriesGoes() throws IOException {
    folder().add(TABLE, List.of(runs(1, 1)));
    Files.setLastModifiedTime(files().get(0), FileTime.fromMillis(0));
    folder().add(UUID.randomUUID().toString(), List.of(runs(1, 1)));
    assertThat(root.resolve(TABLE)).doesNotExist();
  }
}
