package dev.winnow.spark.damage;

import java.nio.file.Path;

/** The kinds of file in a table's folder, by their paths in it. */
enum FileKind {
  PARQUET_DATA(false, "data/.*\\.parquet"),
  AVRO_DATA(false, "data/.*\\.avro"),
  DELETION_VECTORS(false, "data/.*\\.puffin"),
  TOMBSTONE_LIST(false, "_tombstones/list-.*"),
  TOMBSTONE_KEYS(false, "_tombstones/.*\\.parquet"),
  MANIFEST_LIST(false, "metadata/snap-.*"),
  MANIFEST(false, "metadata/.*-m\\d+\\.avro"),
  METADATA(false, "metadata/v\\d+\\..*json"),
  VERSION_HINT(false, "metadata/version-hint.text"),
  ROW_COPY(true, "_winnow/w.*\\.rows"),
  SIDECAR(true, "_winnow/w.*\\.index"),
  TOMBSTONE_INDEX(true, "_winnow/keys-.*"),
  LATE_INDEX(true, "_winnow/late-.*"),
  INDEX_MANIFEST(true, "_winnow/manifest-.*"),
  RUN(true, "_winnow/sorted/run-.*"),
  RUN_ENTRIES(true, "_winnow/sorted/data/.*"),
  RUN_SIDECAR(true, "_winnow/sorted/_winnow/.*");

  /** Whether no statement may fail for the lack of it. */
  final boolean isDerived;

  private final String path;

  FileKind(boolean isDerived, String path) {
    this.isDerived = isDerived;
    this.path = path;
  }

  boolean holds(Path relative) {
    return relative.toString().matches(path);
  }

  boolean isReadOnlyByWrites() {
    return name().startsWith("TOMBSTONE");
  }
}
