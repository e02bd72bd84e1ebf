package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroInput;
import dev.winnow.format.vector.VectorBuilder;

/** Reads one stored value, and appends it in the form of the type that is wanted now. */
interface FieldDecoder {
  void decode(AvroInput input, VectorBuilder out);
}
