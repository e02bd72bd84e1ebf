/**
 * Keeps a primary key unique at each commit, and remembers deleted keys. It may import the reader
 * and the file writers.
 */
@NullMarked
package dev.winnow.writer.key;

import org.jspecify.annotations.NullMarked;
