/** The DataSource V2 scan: what Spark's optimiser pushes into a read, and what it learns back. */
@NullMarked
package dev.winnow.spark.scan;

import org.jspecify.annotations.NullMarked;
