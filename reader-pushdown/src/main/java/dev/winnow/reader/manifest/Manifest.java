package dev.winnow.reader.manifest;

import dev.winnow.format.layout.DataFileName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The live data files of one manifest, which every snapshot that lists it shares. */
record Manifest(List<FileEntry> files, List<FileGroup> groups) {
  /** Measured: Iceberg's description of a file without metrics, and ours. */
  private static final int BYTES_OF_A_FILE = 520;

  /** With the bounds of a few columns. */
  private static final int BYTES_OF_A_GROUP = 512;

  private record Bucket(int layoutId, int bucket) {}

  static Manifest of(List<FileEntry> files) {
    Map<Bucket, IntStream.Builder> byBucket = new HashMap<>();
    for (int position = 0; position < files.size(); position++) {
      DataFileName name = files.get(position).name();
      Bucket bucket = name == null ? new Bucket(-1, 0) : new Bucket(name.layoutId(), name.bucket());
      byBucket.computeIfAbsent(bucket, absent -> IntStream.builder()).add(position);
    }
    List<FileGroup> groups = new ArrayList<>();
    for (IntStream.Builder bucket : byBucket.values()) {
      int[] positions = bucket.build().toArray();
      for (int from = 0; from < positions.length; from += FileGroup.MAX_FILES) {
        groups.add(
            new FileGroup(
                files,
                Arrays.copyOfRange(
                    positions, from, Math.min(positions.length, from + FileGroup.MAX_FILES))));
      }
    }
    return new Manifest(files, groups);
  }

  long heapBytes() {
    return (long) BYTES_OF_A_GROUP * groups.size()
        + files.stream()
            .mapToLong(
                file ->
                    BYTES_OF_A_FILE
                        + file.stored().location().length()
                        + file.metrics().heapBytes())
            .sum();
  }
}
