/**
 * The index that maps a primary key to a row position. It may import keys, encodings and sidecars.
 */
@NullMarked
package dev.winnow.format.index.key;

import org.jspecify.annotations.NullMarked;
