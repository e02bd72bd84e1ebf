/**
 * What a table needs from a file system beyond reading and writing: folders, an atomic create, and
 * Iceberg's view of files. Imports only {@code io}.
 */
@NullMarked
package dev.winnow.format.store;

import org.jspecify.annotations.NullMarked;
