/**
 * The statements and clauses that Spark's grammar lacks. All other SQL passes through untouched.
 */
@NullMarked
package dev.winnow.spark.catalyst.parser;

import org.jspecify.annotations.NullMarked;
