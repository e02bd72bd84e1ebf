/**
 * Rewrites a physical plan so that joins, aggregates and windows use the tables' buckets and order,
 * and so that the keys of one side of a join prune the scans of the other.
 */
@NullMarked
package dev.winnow.spark.catalyst.join;

import org.jspecify.annotations.NullMarked;
