/**
 * A table's primary key, and the hash and equality of its values. It may import values and vectors.
 */
@NullMarked
package dev.winnow.format.key;

import org.jspecify.annotations.NullMarked;
