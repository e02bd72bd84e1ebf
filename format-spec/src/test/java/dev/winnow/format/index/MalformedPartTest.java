package dev.winnow.format.index;

import static dev.winnow.format.index.IndexedFile.STORAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import dev.winnow.format.sidecar.Sidecar;
import dev.winnow.format.sidecar.SidecarBuilder;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parts that pass their checksums, with counts that cannot be right. */
class MalformedPartTest {
  private static final Type LONG = Types.LongType.get();

  @Test
  void aZoneCannotHaveMoreNullsThanRows() {
    Vector values = IndexedFile.vector(LONG, 9, row -> row < 6 ? null : Value.of(row));
    PartBuilder part = new PartBuilder();
    MinMaxKind kind = MinMaxKind.EACH_GRANULE;
    kind.build(TermValues.of(IndexedFile.column(LONG), List.of(values), 9), new Zones(9, 9), part);
    byte[] head = part.head().toByteArray();

    assertThat(kind.read(new ByteSource(head, 0), LONG, new Zones(9, 9))).isNotNull();
    assertThatThrownBy(() -> kind.read(new ByteSource(head, 0), LONG, new Zones(5, 9)))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void aPageMustHaveTheValuesThatTheHeadCounts(@TempDir Path folder) {
    PartBuilder built = new PartBuilder();
    ValuePages.write(IndexedFile.vector(LONG, 3, Value::of), false, built);
    SidecarBuilder builder = new SidecarBuilder();
    builder.add("values", built);
    String location = folder.resolve("a.index").toString();
    StoredFile owner = new StoredFile(folder + "/a.parquet", 1000, 4);
    builder.write(STORAGE, location, owner);

    try (Sidecar sidecar = new Sidecar(STORAGE, location, owner)) {
      Part part = sidecar.part("values");
      ValuePages sound = part.head(head -> ValuePages.read(head, LONG), pages -> 0);
      ValuePages tooMany = new ValuePages(sound.kind(), 4, false, sound.fences());

      assertThatThrownBy(() -> part.decode(() -> tooMany.all(part)))
          .isInstanceOf(DamagedFileException.class)
          .hasMessageContaining("page 0 has 3 values");
      assertThat(sound.all(part).size()).isEqualTo(3);
    }
  }
}
