/**
 * Reads chosen rows of a Parquet file into vectors, whether Winnow or another engine wrote it.
 * Imports only query.
 */
@NullMarked
package dev.winnow.reader.parquet;

import org.jspecify.annotations.NullMarked;
