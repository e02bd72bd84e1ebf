/**
 * The container for all that is stored beside data files: named, checksummed parts that are read
 * alone. It does not know what a part holds. Imports only io.
 */
@NullMarked
package dev.winnow.format.sidecar;

import org.jspecify.annotations.NullMarked;
