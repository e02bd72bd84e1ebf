/** All use of Spark's internals, so that another Spark version is a port of this package alone. */
@NullMarked
package dev.winnow.spark.catalyst;

import org.jspecify.annotations.NullMarked;
