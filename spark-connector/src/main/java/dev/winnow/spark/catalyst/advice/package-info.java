/**
 * Finds what queries ask of a table in their plans, and in SQL texts that are never run. Imports
 * scan and catalyst.filter.
 */
@NullMarked
package dev.winnow.spark.catalyst.advice;

import org.jspecify.annotations.NullMarked;
