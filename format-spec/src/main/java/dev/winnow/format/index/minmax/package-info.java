/** The minmax index: each zone's least and greatest value, and its number of nulls. */
@NullMarked
package dev.winnow.format.index.minmax;

import org.jspecify.annotations.NullMarked;
