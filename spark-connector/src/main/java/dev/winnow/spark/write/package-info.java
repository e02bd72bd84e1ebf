/**
 * Appends, overwrites and deletes: their options, the jobs that write files, and the commit.
 * Reaches Catalyst only through catalyst.write.
 */
@NullMarked
package dev.winnow.spark.write;

import org.jspecify.annotations.NullMarked;
