/**
 * A table as a source of Structured Streaming. The sink needs Spark's internals, and is in the
 * catalyst package.
 */
@NullMarked
package dev.winnow.spark.stream;

import org.jspecify.annotations.NullMarked;
