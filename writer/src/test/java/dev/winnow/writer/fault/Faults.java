package dev.winnow.writer.fault;

import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FolderFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the steps of the work on a stand-in for HDFS, and fails at one. */
final class Faults {
  enum Kind {
    /** One step fails, as when a connection breaks. */
    ONCE,
    /** Nothing more can be stored from a step on, but files can be read and deleted. */
    FULL_DISK,
    /** Nothing works from a step on, so nothing is cleaned up either, as when the process dies. */
    CRASH
  }

  static final String MESSAGE = "injected fault";

  private final List<String> steps = new ArrayList<>();
  private final AtomicInteger openFiles = new AtomicInteger();
  private Kind kind = Kind.ONCE;
  private int failAt = Integer.MAX_VALUE;

  /** Reaches a folder as {@code hdfs:/}, through these faults. */
  Storage storage(Path folder) {
    Map<String, String> settings = new HashMap<>(FolderFileSystem.settings("hdfs", folder));
    settings.put("fs.hdfs.impl", FaultyFileSystem.class.getName());
    FaultyFileSystem.FAULTS.put(folder.toString(), this);
    settings.put(FaultyFileSystem.KEY, folder.toString());
    return Storage.withSettings(settings);
  }

  /** Starts counting anew. */
  synchronized void failAt(int step, Kind how) {
    steps.clear();
    failAt = step;
    kind = how;
  }

  /** Ends all faults, and returns the steps so far. */
  synchronized List<String> heal() {
    List<String> taken = List.copyOf(steps);
    failAt(Integer.MAX_VALUE, kind);
    return taken;
  }

  AtomicInteger openFiles() {
    return openFiles;
  }

  synchronized void step(String action, Object file, boolean needsSpace) throws IOException {
    int number = steps.size();
    steps.add(action + " " + file);
    boolean fails =
        switch (kind) {
          case ONCE -> number == failAt;
          case FULL_DISK -> number >= failAt && needsSpace;
          case CRASH -> number >= failAt;
        };
    if (fails) {
      throw new IOException(MESSAGE);
    }
  }
}
