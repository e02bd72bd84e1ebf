/**
 * The one way to the values of a data file, whatever its orientation. Imports manifest, query and
 * the Parquet and Avro readers.
 */
@NullMarked
package dev.winnow.reader.data;

import org.jspecify.annotations.NullMarked;
