package dev.winnow.format.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.store.FolderFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSystemsTest {
  private static final String SECRET = "fs.s3a.secret.key";

  @TempDir Path folder;

  @Test
  void settingsThatNoClientReadsShareOne() throws IOException {
    assertThat(client(Map.of(SECRET, "a", "day", "1")))
        .isSameAs(client(Map.of(SECRET, "a", "day", "2")));
  }

  @ParameterizedTest
  @ValueSource(strings = {SECRET, "google.cloud.auth.service.account.json.keyfile"})
  void eachCredentialHasItsOwnClient(String name) throws IOException {
    assertThat(client(Map.of(name, "a")).getConf().get(name)).isEqualTo("a");
    assertThat(client(Map.of(name, "b")).getConf().get(name)).isEqualTo("b");
  }

  @Test
  void soHasOneThatComesFromAVariable() throws IOException {
    assertThat(client(Map.of(SECRET, "${mine}", "mine", "a")).getConf().get(SECRET)).isEqualTo("a");
    assertThat(client(Map.of(SECRET, "${mine}", "mine", "b")).getConf().get(SECRET)).isEqualTo("b");
  }

  private FileSystem client(Map<String, String> own) throws IOException {
    Map<String, String> settings = new HashMap<>(FolderFileSystem.settings("other", folder));
    settings.putAll(own);
    return Storage.withSettings(settings).fileSystem("other:/t");
  }
}
