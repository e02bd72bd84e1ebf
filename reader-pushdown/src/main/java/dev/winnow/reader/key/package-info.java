/**
 * Finds rows by primary key, through each file's bucket, bounds and key index. It may import the
 * manifest and Parquet readers.
 */
@NullMarked
package dev.winnow.reader.key;

import org.jspecify.annotations.NullMarked;
