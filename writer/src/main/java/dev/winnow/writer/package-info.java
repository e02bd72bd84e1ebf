/**
 * Turns batches of rows into sorted, indexed data files. Imports the subpackages that cut, spill,
 * encode and index rows, and key.
 */
@NullMarked
package dev.winnow.writer;

import org.jspecify.annotations.NullMarked;
