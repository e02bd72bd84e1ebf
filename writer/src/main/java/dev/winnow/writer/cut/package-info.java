/**
 * Decides which rows share a file, a spill or a task, by partition, bucket and key range. Imports
 * the format and batch.
 */
@NullMarked
package dev.winnow.writer.cut;

import org.jspecify.annotations.NullMarked;
