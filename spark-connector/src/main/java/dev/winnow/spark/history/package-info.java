/**
 * Records the scans of each table, and saves their shapes for other applications. Imports the
 * writer's history and sample.
 */
@NullMarked
package dev.winnow.spark.history;

import org.jspecify.annotations.NullMarked;
