/** Access to files, and the cache of what was read from them. Imports only value. */
@NullMarked
package dev.winnow.format.io;

import org.jspecify.annotations.NullMarked;
