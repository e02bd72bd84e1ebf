/**
 * Narrows a table to files, and a file to rows, without reading data. Imports query, manifest and
 * key.
 */
@NullMarked
package dev.winnow.reader.prune;

import org.jspecify.annotations.NullMarked;
