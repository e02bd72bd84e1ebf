/**
 * Carries out DELETE, UPDATE and MERGE once a query says what happens to each row: writes the new
 * rows, gathers the old ones, and commits both if no other writer has affected them.
 */
@NullMarked
package dev.winnow.spark.change;

import org.jspecify.annotations.NullMarked;
