/**
 * Batches of rows, each a struct vector of a table's columns: their sizes, and their form in a
 * shuffle or a spill. Imports only the format.
 */
@NullMarked
package dev.winnow.writer.batch;

import org.jspecify.annotations.NullMarked;
