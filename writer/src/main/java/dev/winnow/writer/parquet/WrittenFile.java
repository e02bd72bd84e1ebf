package dev.winnow.writer.parquet;

import dev.winnow.format.io.StoredFile;
import org.apache.iceberg.Metrics;

/** A finished data file, and what a manifest records about it. */
public record WrittenFile(StoredFile file, Metrics metrics) {}
