package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "text", Types.StringType.get()),
          Types.NestedField.required(
              3, "list", Types.ListType.ofOptional(4, Types.DateType.get())));

  @TempDir Path folder;
  private List<List<Object>> expected;
  private StoredFile file;
  private byte[] bytes;

  @BeforeEach
  void writeFile() throws IOException {
    RandomVectors random = new RandomVectors(5);
    List<Vector> columns =
        random.columns(SCHEMA, 100).stream().map(random::withDictionaries).toList();
    expected = columns.stream().map(vector -> rows(vector)).toList();
    DataFileOptions options = new DataFileOptions(32, Codec.ZSTD, Set.of());
    file = TestFiles.write(folder, SCHEMA, columns, options).file();
    bytes = Files.readAllBytes(Path.of(file.location()));
  }

  @Test
  void noFlippedByteChangesAnAnswer() throws IOException {
    Random random = new Random(1);
    int noticed = 0;
    for (int at = 0; at < bytes.length; at++) {
      byte[] flipped = bytes.clone();
      flipped[at] ^= (byte) (1 + random.nextInt(255));
      try {
        assertThat(readAs(file, flipped)).as("byte %d", at).isEqualTo(expected);
      } catch (DamagedFileException e) {
        assertThat(e).hasMessageContaining(file.location());
        noticed++;
      }
    }
    // Only Parquet's own page index, which Winnow does not read, may change unnoticed.
    assertThat(noticed).isBetween(bytes.length / 2, bytes.length - 1);
  }

  @Test
  void aCutFileIsDamaged() {
    for (int length : new int[] {0, 4, bytes.length / 2, bytes.length - 1}) {
      assertDamaged(file, Arrays.copyOf(bytes, length), "it ends before");
    }
  }

  @Test
  void aFailureOfStorageIsNotCalledDamage() throws IOException {
    Files.delete(Path.of(file.location()));

    assertThatThrownBy(() -> TestFiles.read(file, SCHEMA.columns().get(0)))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(file.location());
  }

  @Test
  void aFileOfOursIsNotReadWithoutItsSeal() {
    Arrays.fill(bytes, footerStart() - Seal.BYTES, footerStart(), (byte) 0);

    assertDamaged(file, bytes, "no seal");
  }

  @Test
  void aFileInAnotherFilesPlaceIsNoticed() {
    String location = folder.resolve(DataFileName.create(0, 0).toString()).toString();

    assertDamaged(new StoredFile(location, file.size(), file.rowCount()), bytes, file.name());
  }

  @Test
  void aNewerVersionIsRefusedByName() {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    bytes[text.indexOf(Seal.VERSION_KEY) + Seal.VERSION_KEY.length() + 2] = '2';
    int start = footerStart();
    int checksum = Seal.checksum(bytes, start, bytes.length - Long.BYTES - start);
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(start - Integer.BYTES, checksum);

    assertThatThrownBy(() -> readAs(file, bytes))
        .hasMessageContainingAll(file.location(), "version 2", "upgrade Winnow");
  }

  private int footerStart() {
    int trailer = bytes.length - Long.BYTES;
    return trailer - ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(trailer);
  }

  private static void assertDamaged(StoredFile target, byte[] content, String problem) {
    assertThatThrownBy(() -> readAs(target, content))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContainingAll(target.location(), problem);
  }

  private static List<List<Object>> readAs(StoredFile target, byte[] content) throws IOException {
    // Overwriting a file makes some file systems flush it.
    Files.deleteIfExists(Path.of(target.location()));
    Files.write(Path.of(target.location()), content);
    SharedCache.clear();
    return SCHEMA.columns().stream().map(field -> rows(TestFiles.read(target, field))).toList();
  }
}
