/**
 * The stored structures that several index kinds share: lists of values, lists of positions, and
 * the bit-sliced filter.
 */
@NullMarked
package dev.winnow.format.index.encoding;

import org.jspecify.annotations.NullMarked;
