/**
 * A table's primary key, and the hash and equality of its values. Imports filter, value and vector,
 * and the hash of index.encoding.
 */
@NullMarked
package dev.winnow.format.key;

import org.jspecify.annotations.NullMarked;
