package dev.winnow.spark.fuzz;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A parser under test. */
interface Target {
  /** Valid inputs, which together reach most of the parser. */
  List<byte[]> seeds() throws IOException;

  /**
   * Whether the parser accepts an input. It throws if the parser fails in a way that it may not.
   */
  boolean accepts(byte[] input) throws IOException;

  /** The target of a name, which may use a folder for its files. */
  static Target named(String name, Path folder) {
    return switch (name) {
      case "sidecar" -> new SidecarTarget(folder);
      case "page" -> new PageTarget(folder);
      case "ddl" -> new DdlTarget();
      default -> throw new IllegalArgumentException("The targets are sidecar, page and ddl");
    };
  }
}
