/**
 * The physical operators that run a Winnow scan, in tasks or with small joins and results on the
 * driver, and the rules that plan them.
 */
@NullMarked
package dev.winnow.spark.catalyst.plan;

import org.jspecify.annotations.NullMarked;
