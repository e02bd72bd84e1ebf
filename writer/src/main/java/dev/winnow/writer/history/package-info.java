/**
 * What queries ask of a table, the same without its constants, and the folder that keeps that.
 * Imports the format, the reader and sample.
 */
@NullMarked
package dev.winnow.writer.history;

import org.jspecify.annotations.NullMarked;
