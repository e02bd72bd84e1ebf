/** Access to files, and the cache of what was read from them. Imports no other Winnow package. */
@NullMarked
package dev.winnow.format.io;

import org.jspecify.annotations.NullMarked;
