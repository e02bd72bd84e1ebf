/** Catalyst expressions as the core's filters and terms, and their evaluation on vectors. */
@NullMarked
package dev.winnow.spark.catalyst.filter;

import org.jspecify.annotations.NullMarked;
