/**
 * Reads the candidate rows of files and evaluates the filter on them exactly. Imports prune, data,
 * manifest and query.
 */
@NullMarked
package dev.winnow.reader.rows;

import org.jspecify.annotations.NullMarked;
