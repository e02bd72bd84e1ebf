/**
 * Writes vectors as one standard Parquet file, sealed with checksums. Imports the format and batch.
 */
@NullMarked
package dev.winnow.writer.parquet;

import org.jspecify.annotations.NullMarked;
