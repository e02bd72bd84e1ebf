/**
 * What an index is, which ones a table has, and how a file's indexes are probed. Each kind has a
 * package below this one, and a line in {@code IndexKinds}.
 */
@NullMarked
package dev.winnow.format.index;

import org.jspecify.annotations.NullMarked;
