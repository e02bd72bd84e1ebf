/** The set index: the distinct values of each zone that has few. */
@NullMarked
package dev.winnow.format.index.set;

import org.jspecify.annotations.NullMarked;
