/**
 * Narrows a table to files, and a file to rows, without reading data. Imports query and manifest.
 */
@NullMarked
package dev.winnow.reader.prune;

import org.jspecify.annotations.NullMarked;
