/** Writes vectors as one standard Parquet file, sealed with checksums. Imports only the format. */
@NullMarked
package dev.winnow.writer.parquet;

import org.jspecify.annotations.NullMarked;
