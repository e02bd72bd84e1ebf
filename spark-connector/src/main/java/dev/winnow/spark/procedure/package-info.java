/** The procedures of {@code CALL winnow.system...}, and the list in which each is registered. */
@NullMarked
package dev.winnow.spark.procedure;

import org.jspecify.annotations.NullMarked;
