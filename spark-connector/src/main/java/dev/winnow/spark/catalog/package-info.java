/**
 * Tables as Spark sees them, and how names lead to them. Hands reads and writes to their packages.
 */
@NullMarked
package dev.winnow.spark.catalog;

import org.jspecify.annotations.NullMarked;
