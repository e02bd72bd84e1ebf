/**
 * Row files: Avro containers with small blocks, a block table and checksums. This package has what
 * their reader and their writer share.
 */
@NullMarked
package dev.winnow.format.avro;

import org.jspecify.annotations.NullMarked;
