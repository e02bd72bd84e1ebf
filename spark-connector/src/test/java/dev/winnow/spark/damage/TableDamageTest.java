package dev.winnow.spark.damage;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.spark.Warnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damages each kind of file in each way, and then uses the table with nothing cached. */
class TableDamageTest {
  private static final int FLIPS = Integer.getInteger("winnow.damage.flips", 17);

  private enum Outcome {
    /** The damaged bytes were not needed. */
    RIGHT,
    RIGHT_WITH_ONE_WARNING,
    ERROR_THAT_NAMES_THE_FILE
  }

  private static Subject hybrid;
  private static Subject byRow;
  private static Subject byColumn;

  @BeforeAll
  static void create() throws IOException {
    hybrid = Subject.create("row,column");
    byRow = Subject.create("row");
    byColumn = Subject.create("column");
  }

  @AfterEach
  void restore() throws IOException {
    hybrid.image().restore();
    byRow.image().restore();
    byColumn.image().restore();
  }

  @Test
  void everyFileIsOfAKindThatIsDamagedHere() {
    for (Subject subject : List.of(hybrid, byRow, byColumn)) {
      Set<Path> left = new HashSet<>(subject.image().files().keySet());
      Stream.of(FileKind.values()).map(subject::files).forEach(left::removeAll);
      assertThat(left).containsExactly(subject.image().folder().resolve("_winnow/claim"));
      assertThat(subject.answers()).noneMatch(List::isEmpty);
    }
  }

  @Test
  void noFlippedByteChangesAnAnswer() throws IOException {
    Random random = new Random(Long.getLong("winnow.damage.seed", 1));
    Map<FileKind, Map<Outcome, Integer>> counts = new TreeMap<>();
    for (int flip = 0; flip < FLIPS; flip++) {
      FileKind kind = FileKind.values()[flip % FileKind.values().length];
      List<Path> files = subject(kind).files(kind);
      Path file = files.get(kind == FileKind.METADATA ? 0 : random.nextInt(files.size()));
      byte[] bytes = subject(kind).image().files().get(file).clone();
      int at = random.nextInt(bytes.length);
      bytes[at] ^= (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt(1, 256));
      Outcome outcome = damage(kind, file, bytes, "byte " + at + " of " + bytes.length);
      counts.computeIfAbsent(kind, key -> new TreeMap<>()).merge(outcome, 1, Integer::sum);
    }
    counts.forEach((kind, outcomes) -> System.out.println(kind + ": " + outcomes));
    assertThat(counts.get(FileKind.MANIFEST)).containsKey(Outcome.ERROR_THAT_NAMES_THE_FILE);
  }

  @ParameterizedTest
  @EnumSource
  void aFileThatIsCutDeletedOrSwappedIsNoticed(FileKind kind) throws IOException {
    Outcome expected =
        kind == FileKind.VERSION_HINT
            ? Outcome.RIGHT
            : kind.isDerived ? Outcome.RIGHT_WITH_ONE_WARNING : Outcome.ERROR_THAT_NAMES_THE_FILE;
    List<Path> files = new ArrayList<>(subject(kind).files(kind));
    files.addAll((subject(kind) == hybrid ? byRow : hybrid).files(kind));
    Path file = files.get(0);
    byte[] bytes = Files.readAllBytes(file);
    byte[] other = Files.readAllBytes(files.get(1));

    // What lies before the cut may be all that the queries need.
    assertThat(damage(kind, file, Arrays.copyOf(bytes, bytes.length / 2), "cut"))
        .isIn(expected, kind.isDerived ? Outcome.RIGHT : expected);
    assertThat(damage(kind, file, null, "deleted")).isEqualTo(expected);
    assertThat(damage(kind, file, other, "swapped")).isEqualTo(expected);
    if (kind != FileKind.VERSION_HINT) {
      assertThat(verify(subject(kind))).contains(file.getFileName().toString());
    }
  }

  private static String verify(Subject subject) {
    try {
      return sql("CALL winnow.system.verify(table => '%s')", subject.table()).toString();
    } catch (DamagedFileException e) {
      return e.getMessage();
    }
  }

  /** A hybrid table answers most queries from its row copies, and would leave its pages unread. */
  private static Subject subject(FileKind kind) {
    return kind == FileKind.AVRO_DATA ? byRow : kind == FileKind.PARQUET_DATA ? byColumn : hybrid;
  }

  /** Null bytes delete the file. */
  private static Outcome damage(FileKind kind, Path file, byte[] bytes, String how)
      throws IOException {
    subject(kind).image().restore();
    Files.delete(file);
    if (bytes != null) {
      Files.write(file, bytes);
    }
    String name = file.getFileName().toString();
    try (Warnings warnings = new Warnings()) {
      List<Throwable> errors = subject(kind).use(kind.isReadOnlyByWrites());
      if (!errors.isEmpty()) {
        assertThat(kind.isDerived).as("fails with %s", errors).isFalse();
        assertThat(errors).allSatisfy(error -> assertThat(error).hasMessageContaining(name));
        assertThat(warnings.messages()).isEmpty();
        return Outcome.ERROR_THAT_NAMES_THE_FILE;
      }
      assertThat(warnings.messages()).hasSizeLessThan(2).allMatch(text -> text.contains(name));
      return warnings.messages().isEmpty() ? Outcome.RIGHT : Outcome.RIGHT_WITH_ONE_WARNING;
    } catch (AssertionError e) {
      throw new AssertionError("%s %s, %s".formatted(kind, name, how), e);
    }
  }
}
