/**
 * Races Winnow against tuned Parquet, Iceberg and Delta tables on a workload file. It reaches each
 * engine through Spark's public API alone.
 */
@NullMarked
package dev.winnow.benchmark;

import org.jspecify.annotations.NullMarked;
