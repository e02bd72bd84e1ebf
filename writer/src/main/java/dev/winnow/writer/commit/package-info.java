/**
 * Adds files to a table and removes rows from it, in one atomic step. Imports the table writer,
 * cut, key and sorted.
 */
@NullMarked
package dev.winnow.writer.commit;

import org.jspecify.annotations.NullMarked;
