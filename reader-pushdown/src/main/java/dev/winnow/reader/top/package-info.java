/** Finds the first rows of an order, reading the best granules first. Imports rows. */
@NullMarked
package dev.winnow.reader.top;

import org.jspecify.annotations.NullMarked;
