/**
 * Finds rows by primary key, through each file's bucket, bounds and key index. Imports data,
 * manifest and query.
 */
@NullMarked
package dev.winnow.reader.key;

import org.jspecify.annotations.NullMarked;
