/**
 * Turns batches of rows into sorted, indexed data files. Imports the format and its own
 * subpackages.
 */
@NullMarked
package dev.winnow.writer;

import org.jspecify.annotations.NullMarked;
