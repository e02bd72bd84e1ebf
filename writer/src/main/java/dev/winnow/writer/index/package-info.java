/** Builds indexes: with a new data file, or later for files that are already in the table. */
@NullMarked
package dev.winnow.writer.index;

import org.jspecify.annotations.NullMarked;
