/** The physical operators that run a Winnow scan, and the strategy that plans them. */
@NullMarked
package dev.winnow.spark.catalyst.plan;

import org.jspecify.annotations.NullMarked;
