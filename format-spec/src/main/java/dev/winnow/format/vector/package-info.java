/**
 * Columns of values in memory, as the reader makes them and the writer takes them. Imports only
 * value.
 */
@NullMarked
package dev.winnow.format.vector;

import org.jspecify.annotations.NullMarked;
