/**
 * What writing needs of Spark's internals: conditions, the shuffle of column blocks, and analyzer
 * rules.
 */
@NullMarked
package dev.winnow.spark.catalyst.write;

import org.jspecify.annotations.NullMarked;
