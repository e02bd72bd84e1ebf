/**
 * A sample of a table's rows, and what it tells of how many rows pass a test. Imports the format,
 * the reader and batch.
 */
@NullMarked
package dev.winnow.writer.sample;

import org.jspecify.annotations.NullMarked;
