/** The core's vectors and values as Spark's, and Spark's rows as vectors. */
@NullMarked
package dev.winnow.spark.vector;

import org.jspecify.annotations.NullMarked;
