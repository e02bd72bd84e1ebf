/**
 * What every kind of index implements, and what it is given. It imports no kind, so the kinds can
 * import it and {@code index} can import them.
 */
@NullMarked
package dev.winnow.format.index.kind;

import org.jspecify.annotations.NullMarked;
