/** Reads row files into vectors, at chosen rows. It imports only the format. */
@NullMarked
package dev.winnow.reader.avro;

import org.jspecify.annotations.NullMarked;
