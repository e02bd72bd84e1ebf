/**
 * Adds files to a table and removes rows from it, in one atomic step. Imports the format and the
 * reader.
 */
@NullMarked
package dev.winnow.writer.commit;

import org.jspecify.annotations.NullMarked;
