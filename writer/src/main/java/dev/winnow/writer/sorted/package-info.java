/**
 * Builds, merges and commits the runs of sorted indexes. It writes them with the writer of tables.
 */
@NullMarked
package dev.winnow.writer.sorted;

import org.jspecify.annotations.NullMarked;
