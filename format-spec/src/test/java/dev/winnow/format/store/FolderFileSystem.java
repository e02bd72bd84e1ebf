package dev.winnow.format.store;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** A local folder under another scheme, which renames as HDFS does and can be told to fail. */
public class FolderFileSystem extends RawLocalFileSystem {
  /** Set to "before" or "after" to make a rename throw at that point. */
  public static final String FAIL_RENAME = "fs.folder.fail-rename";

  /** Set to "true" to have each rename sent again, as a client does that got no answer. */
  public static final String REPEAT_RENAME = "fs.folder.repeat-rename";

  private static final String ROOT = "fs.folder.root";

  private URI uri = URI.create("file:///");

  /** The Hadoop settings under which {@code scheme:/} is the folder. */
  public static Map<String, String> settings(String scheme, java.nio.file.Path folder) {
    return Map.of(
        "fs." + scheme + ".impl",
        FolderFileSystem.class.getName(),
        "fs." + scheme + ".impl.disable.cache",
        "true",
        ROOT,
        folder.toString());
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    super.initialize(name, configuration);
    uri = URI.create(name.getScheme() + ":///");
  }

  @Override
  public URI getUri() {
    // The superclass asks before this class is initialised.
    return uri == null ? super.getUri() : uri;
  }

  @Override
  public File pathToFile(Path path) {
    return new File(getConf().get(ROOT), path.toUri().getPath());
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    failIf("before");
    boolean renamed = !exists(target) && super.rename(source, target);
    failIf("after");
    return renamed && !getConf().getBoolean(REPEAT_RENAME, false);
  }

  /** Hadoop would start a process for each file. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  private void failIf(String point) throws IOException {
    if (point.equals(getConf().get(FAIL_RENAME))) {
      throw new IOException("The connection broke " + point + " the rename");
    }
  }
}
