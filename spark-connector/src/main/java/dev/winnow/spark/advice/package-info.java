/**
 * Turns the advisor's changes into statements, each with its reason. Imports the writer's advice,
 * history, and catalyst.advice.
 */
@NullMarked
package dev.winnow.spark.advice;

import org.jspecify.annotations.NullMarked;
