/**
 * Plans and reads scans through sorted indexes, whose runs it takes for small tables. It may import
 * the rest of this module.
 */
@NullMarked
package dev.winnow.reader.sorted;

import org.jspecify.annotations.NullMarked;
