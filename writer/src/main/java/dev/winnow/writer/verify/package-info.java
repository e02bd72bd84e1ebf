/**
 * Checks a table's files against their checksums, their layouts and their indexes. It changes
 * nothing.
 */
@NullMarked
package dev.winnow.writer.verify;

import org.jspecify.annotations.NullMarked;
