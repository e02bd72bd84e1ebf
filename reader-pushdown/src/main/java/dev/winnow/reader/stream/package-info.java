/** Follows a table's snapshots as a log of appended files, for any engine that reads streams. */
@NullMarked
package dev.winnow.reader.stream;

import org.jspecify.annotations.NullMarked;
