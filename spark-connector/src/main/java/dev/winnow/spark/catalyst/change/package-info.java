/**
 * Turns Spark's DELETE, UPDATE and MERGE into one query that says what happens to each row, planned
 * like any other and so served by the indexes.
 */
@NullMarked
package dev.winnow.spark.catalyst.change;

import org.jspecify.annotations.NullMarked;
