/**
 * Searches for the layout and the indexes that suit a table's queries, by estimates on a sample.
 * Imports the format, the reader, cut, sample and history.
 */
@NullMarked
package dev.winnow.writer.advice;

import org.jspecify.annotations.NullMarked;
