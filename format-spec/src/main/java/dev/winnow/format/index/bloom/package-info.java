/** The Bloom filter index: which zones may hold a value, or a list with that element. */
@NullMarked
package dev.winnow.format.index.bloom;

import org.jspecify.annotations.NullMarked;
