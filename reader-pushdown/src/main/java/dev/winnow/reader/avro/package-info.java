/** Reads row files into vectors, at chosen rows. Imports only query. */
@NullMarked
package dev.winnow.reader.avro;

import org.jspecify.annotations.NullMarked;
