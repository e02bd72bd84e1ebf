package dev.winnow.reader.query;

import dev.winnow.format.vector.Vector;
import java.util.List;

/** One or more rows of a result. They stay valid after the reader moves on or closes. */
public record Batch(int size, List<Vector> vectors) {}
