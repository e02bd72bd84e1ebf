/** Writes row files from vectors. Imports only the format. */
@NullMarked
package dev.winnow.writer.avro;

import org.jspecify.annotations.NullMarked;
