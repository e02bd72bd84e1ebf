/**
 * Sorted indexes: their definitions, and the runs that hold their entries. It may import the rest
 * of this module.
 */
@NullMarked
package dev.winnow.format.index.sorted;

import org.jspecify.annotations.NullMarked;
