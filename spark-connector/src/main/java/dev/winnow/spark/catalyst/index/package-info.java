/** The side of indexes that needs Catalyst: their statements, and the expressions in them. */
@NullMarked
package dev.winnow.spark.catalyst.index;

import org.jspecify.annotations.NullMarked;
