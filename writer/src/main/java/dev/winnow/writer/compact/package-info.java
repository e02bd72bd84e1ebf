/**
 * Chooses the data files that are worth rewriting, and replaces them in steps. The engine runs the
 * rewrites; this package knows nothing of it.
 */
@NullMarked
package dev.winnow.writer.compact;

import org.jspecify.annotations.NullMarked;
