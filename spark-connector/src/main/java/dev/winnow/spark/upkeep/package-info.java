/**
 * Runs compaction and verification as Spark jobs, and tidies a table after each write. What to
 * rewrite, remove or check is decided in the writer module.
 */
@NullMarked
package dev.winnow.spark.upkeep;

import org.jspecify.annotations.NullMarked;
