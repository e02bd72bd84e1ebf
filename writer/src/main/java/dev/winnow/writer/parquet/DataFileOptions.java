package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.Codec;
import java.util.Set;

/**
 * How a data file is written.
 *
 * @param granuleRows the rows of a page
 * @param keyFieldIds fields whose bounds are kept long, because planning depends on them
 */
public record DataFileOptions(int granuleRows, Codec codec, Set<Integer> keyFieldIds) {}
