/** Writes row files from vectors. It may import the format, and the Parquet writer's metrics. */
@NullMarked
package dev.winnow.writer.avro;

import org.jspecify.annotations.NullMarked;
