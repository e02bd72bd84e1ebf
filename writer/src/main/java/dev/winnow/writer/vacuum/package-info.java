/**
 * Expires snapshots, and removes the files in a table's folder that it can prove nothing refers to.
 */
@NullMarked
package dev.winnow.writer.vacuum;

import org.jspecify.annotations.NullMarked;
