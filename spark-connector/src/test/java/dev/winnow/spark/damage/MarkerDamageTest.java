package dev.winnow.spark.damage;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** The files of a warehouse that lie outside its tables. */
class MarkerDamageTest {
  @Test
  void aDamagedLinkNeverLeadsToAnotherTable() throws IOException {
    // One location starts with the other, and differs from a third in one bit.
    Path folder = SharedSpark.freshPath();
    String table = create(folder + "/t10");
    Path other = link(create(folder + "/t1"));
    create(folder + "/t11");

    assertThat(damages(link(table), Files.readAllBytes(other), "SELECT name FROM " + table))
        .isGreaterThan(50);
  }

  @Test
  void aLinkMayBeABareLocation() throws IOException {
    String location = SharedSpark.freshPath().toString();
    String table = create(location);
    Files.writeString(link(table), "file:" + location);

    assertThat(scalar("SELECT name FROM " + table)).isEqualTo(location);
  }

  @Test
  void damagedPropertiesOfANamespaceAreNamed() throws IOException {
    sql("CREATE NAMESPACE winnow.described WITH PROPERTIES (team = 'search')");
    Path file = SharedSpark.location("winnow.described").resolve(".namespace.json");

    assertThat(damages(file, "{}".getBytes(UTF_8), "DESCRIBE NAMESPACE EXTENDED winnow.described"))
        .isGreaterThan(30);
    sql("DROP NAMESPACE winnow.described");
  }

  @Test
  void aTableWhoseMetadataIsLostCanBeDropped() throws IOException {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (id INT)", table);
    Files.delete(SharedSpark.location(table).resolve("metadata/v1.gz.metadata.json"));

    assertThatThrownBy(() -> sql("SELECT * FROM " + table))
        .hasMessageContainingAll("v1.gz.metadata.json", "version-hint.text");
    sql("DROP TABLE " + table);
    assertThat(SharedSpark.location(table)).doesNotExist();
  }

  /** Tries each cut, a flip of each byte and other content, and counts the errors. */
  private static int damages(Path file, byte[] other, String query) throws IOException {
    byte[] intact = Files.readAllBytes(file);
    List<Row> expected = sql(query);
    List<byte[]> variants = new ArrayList<>(List.of(other));
    for (int at = 0; at < intact.length; at++) {
      byte[] flipped = intact.clone();
      flipped[at] ^= 1;
      variants.addAll(List.of(flipped, Arrays.copyOf(intact, at)));
    }
    int errors = 0;
    for (byte[] variant : variants) {
      Files.write(file, variant);
      try {
        assertThat(sql(query)).isEqualTo(expected);
      } catch (DamagedFileException e) {
        assertThat(e).hasMessageContaining(file.toString());
        errors++;
      }
    }
    Files.write(file, intact);
    return errors;
  }

  private static String create(String location) {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s LOCATION '%s' AS SELECT '%2$s' AS name", table, location);
    return table;
  }

  private static Path link(String table) {
    Path folder = SharedSpark.location(table);
    return folder.resolveSibling("." + folder.getFileName() + ".location");
  }
}
