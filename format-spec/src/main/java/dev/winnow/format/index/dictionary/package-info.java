/** The dictionary index: a file's distinct values, which settle a leaf for the whole file. */
@NullMarked
package dev.winnow.format.index.dictionary;

import org.jspecify.annotations.NullMarked;
